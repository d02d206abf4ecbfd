package order

import "github.com/helmchain/pulumi-helmchain/provider/internal/object"

// The phases of an install. They are Helm's kind order, merged wherever one kind doesn't need another to exist.
const (
	definitions = iota
	foundations
	bindings
	workloads
	resources
	webhookConfigurations
	gatedResources
)

var installNames = map[int]string{
	definitions:           "namespaces and CRDs",
	foundations:           "accounts, roles and configuration",
	bindings:              "secrets, bindings and services",
	workloads:             "workloads",
	resources:             "other resources",
	webhookConfigurations: "webhook configurations",
	gatedResources:        "custom resources behind the chart's webhooks",
}

func installPhase(o object.Object) int {
	if !object.BuiltIn(o.Kind().Group) {
		return resources
	}
	switch o.GetKind() {
	case "Namespace", "CustomResourceDefinition":
		return definitions
	case "PriorityClass", "RuntimeClass", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy", "PodDisruptionBudget",
		"ServiceAccount", "ConfigMap", "StorageClass", "PersistentVolume", "ClusterRole", "Role", "IngressClass":
		return foundations
	case "Secret", "PersistentVolumeClaim", "ClusterRoleBinding", "RoleBinding", "Service":
		return bindings
	case "DaemonSet", "Pod", "ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "Job", "CronJob":
		return workloads
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "MutatingAdmissionPolicyBinding", "ValidatingAdmissionPolicyBinding":
		return webhookConfigurations
	}
	return resources
}

// The phases of a removal.
const (
	removeCustom = iota
	removeExtensions
	removeWorkloads
	removeDaemonSets
	removeAggregates
	removeRest
	removeCRDs
	removeNamespaces
)

var removalNames = map[int]string{
	removeCustom:     "custom resources",
	removeExtensions: "webhook configurations and API services",
	removeWorkloads:  "workloads and services",
	removeDaemonSets: "DaemonSets",
	removeAggregates: "aggregated roles",
	removeRest:       "configuration and access",
	removeCRDs:       "CRDs",
	removeNamespaces: "namespaces",
}

func removalPhase(o object.Object) int {
	switch phase := installPhase(o); {
	case !object.BuiltIn(o.Kind().Group):
		return removeCustom
	case o.Kind() == object.CRD:
		return removeCRDs
	case o.Kind() == object.Namespace:
		return removeNamespaces
	case o.Object["aggregationRule"] != nil:
		// Kubernetes rewrites it when one of its parts goes, and that write would make it again.
		return removeAggregates
	case o.Kind() == object.DaemonSet:
		// Other pods can't finish shutting down without the node's storage driver or network plugin.
		return removeDaemonSets
	case phase == webhookConfigurations || o.Kind() == object.APIService:
		return removeExtensions
	case phase == workloads || phase == resources || o.Kind() == object.Service:
		return removeWorkloads
	}
	return removeRest
}

// BeforeWorkloads reports whether an install writes an object before any pod can start.
func BeforeWorkloads(o object.Object) bool { return installPhase(o) < workloads }
