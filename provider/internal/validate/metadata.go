package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var metadataPath = field.NewPath("metadata")

// metadata checks what the server checks in every object's metadata.
func (r *report) metadata(meta metav1.Object, validName validation.ValidateNameFunc) {
	// Only the fields that the server doesn't overwrite.
	sent := &metav1.ObjectMeta{
		Name:            meta.GetName(),
		Namespace:       meta.GetNamespace(),
		Labels:          meta.GetLabels(),
		Annotations:     meta.GetAnnotations(),
		OwnerReferences: meta.GetOwnerReferences(),
		Finalizers:      meta.GetFinalizers(),
	}
	if prefix := meta.GetGenerateName(); sent.Name == "" && prefix != "" {
		sent.Name = generatedName(prefix)
	}
	r.reject(validation.ValidateObjectMeta(sent, sent.Namespace != "", validName, metadataPath)...)
}

// generatedName stands in for the name that the server makes from metadata.generateName.
func generatedName(prefix string) string { return prefix[:min(len(prefix), 58)] + "xxxxx" }

// nameRule returns the rule for a built-in kind's names. Where servers differ it is the most lenient one.
func nameRule(kind schema.GroupKind) validation.ValidateNameFunc {
	switch kind.String() {
	case "Namespace", "Service", "StatefulSet.apps":
		return validation.NameIsDNSLabel
	case "ConfigMap", "Endpoints", "LimitRange", "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodTemplate",
		"ReplicationController", "ResourceQuota", "Secret", "ServiceAccount",
		"DaemonSet.apps", "Deployment.apps", "ReplicaSet.apps", "CronJob.batch", "Job.batch",
		"HorizontalPodAutoscaler.autoscaling", "Lease.coordination.k8s.io", "PriorityClass.scheduling.k8s.io",
		"Ingress.networking.k8s.io", "IngressClass.networking.k8s.io", "NetworkPolicy.networking.k8s.io",
		"MutatingWebhookConfiguration.admissionregistration.k8s.io",
		"ValidatingWebhookConfiguration.admissionregistration.k8s.io", "StorageClass.storage.k8s.io":
		return validation.NameIsDNSSubdomain
	}
	return nameIsPathSegment
}

func nameIsPathSegment(name string, _ bool) []string {
	if name == "." || name == ".." || strings.ContainsAny(name, "/%") {
		return []string{`may not be "." or "..", or contain "/" or "%"`}
	}
	return nil
}
