package validate

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Immutable reports the changes to a built-in object that the API server would refuse. applied is the object in the
// previous manifest; if it is nil, fields that the chart no longer sets go unnoticed.
func Immutable(o object.Object, applied, live *unstructured.Unstructured) []Fault {
	if live == nil {
		return nil
	}
	// Most kinds have no fixed fields, and need no decoding.
	fields := fixedFields(o, live.Object)
	if len(fields) == 0 {
		return nil
	}
	u := update{report: &report{of: o}, next: canonical(o.Unstructured), applied: canonical(applied), live: canonical(live)}
	if u.next == nil || u.live == nil {
		return nil
	}
	for _, path := range fields {
		u.fixed(path)
	}
	if o.Kind() == object.VolumeClaim {
		u.claimSize()
	}
	return u.sorted()
}

// fixedFields lists what cannot change in this update. A field that newer servers let change is left out.
func fixedFields(o object.Object, live map[string]any) []string {
	switch o.Kind().String() {
	case "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps":
		return []string{"spec.selector"}
	case "StatefulSet.apps":
		return []string{"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"}
	case "Job.batch":
		return fixedJobFields(live)
	case "Service":
		return fixedServiceFields(o.Object, live)
	case "PersistentVolumeClaim":
		fields := []string{"spec.accessModes", "spec.selector", "spec.volumeMode", "spec.dataSource", "spec.dataSourceRef"}
		return append(fields, alreadySet(live, "spec.storageClassName", "spec.volumeName")...)
	case "PersistentVolume":
		return []string{"spec.volumeMode", "spec.csi.driver", "spec.csi.volumeHandle", "spec.hostPath", "spec.local", "spec.nfs"}
	case "Secret":
		if live["immutable"] == true {
			return []string{"type", "immutable", "data"}
		}
		return []string{"type"}
	case "ConfigMap":
		if live["immutable"] == true {
			return []string{"immutable", "data", "binaryData"}
		}
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return []string{"roleRef.kind", "roleRef.name"}
	case "StorageClass.storage.k8s.io":
		return []string{"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"}
	case "CSIDriver.storage.k8s.io":
		return []string{"spec.attachRequired", "spec.volumeLifecycleModes"}
	case "VolumeAttributesClass.storage.k8s.io":
		return []string{"driverName", "parameters"}
	case "PriorityClass.scheduling.k8s.io":
		return []string{"value", "preemptionPolicy"}
	case "IngressClass.networking.k8s.io":
		return []string{"spec.controller"}
	case "RuntimeClass.node.k8s.io":
		return []string{"handler"}
	case "EndpointSlice.discovery.k8s.io":
		return []string{"addressType"}
	}
	return nil
}

func fixedJobFields(live map[string]any) []string {
	fields := []string{
		"spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy",
		"spec.backoffLimitPerIndex", "spec.managedBy",
	}
	if text(live, "spec.completionMode") != "Indexed" {
		fields = append(fields, "spec.completions")
	}
	// How much of a suspended Job's template may change depends on the server's version.
	if at(live, "spec.suspend") != true {
		fields = append(fields, "spec.template")
	}
	return fields
}

func fixedServiceFields(next, live map[string]any) []string {
	var fields []string
	nextType, liveType := text(next, "spec.type"), text(live, "spec.type")
	// The server keeps an address that the chart stops setting.
	if text(next, "spec.clusterIP") != "" && nextType != "ExternalName" && liveType != "ExternalName" {
		fields = append(fields, "spec.clusterIP")
	}
	if nextType == "LoadBalancer" && liveType == "LoadBalancer" {
		fields = append(fields, "spec.loadBalancerClass")
	}
	return fields
}

// alreadySet filters fields that may be set once.
func alreadySet(live map[string]any, paths ...string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return at(live, path) == nil })
}

// update holds the three forms of an object, each canonical.
type update struct {
	*report
	next, applied, live map[string]any
}

func (u update) fixed(path string) {
	// Admission webhooks rewrite pod templates and claims, so there a difference from live alone proves nothing.
	c := comparison{rewritten: path == "spec.template" || path == "spec.volumeClaimTemplates" || u.of.Kind() == object.VolumeClaim}
	name := path[strings.LastIndex(path, ".")+1:]
	c.compare(field.NewPath(path), name, at(u.next, path), at(u.applied, path), at(u.live, path))
	if len(c.changed) == 0 {
		return
	}
	f := Fault{Path: c.changed[0], Detail: "cannot change once the object exists", Immutable: true}
	if len(c.changed) > 1 {
		f.Path = path
		f.Detail += " (changed: " + summarise(c.changed) + ")"
	}
	u.add(f)
}

func (u update) claimSize() {
	const path = "spec.resources.requests.storage"
	size, err := resource.ParseQuantity(text(u.next, path))
	current, liveErr := resource.ParseQuantity(text(u.live, path))
	if err != nil || liveErr != nil || size.Cmp(current) >= 0 {
		// Growing a claim that is not bound is refused too, but it may be bound by the time that we write.
		return
	}
	// A request may fall, to recover from a failed expansion, while it stays above the volume's real size.
	if capacity, err := resource.ParseQuantity(text(u.live, "status.capacity.storage")); err != nil || size.Cmp(capacity) <= 0 {
		u.fail(path, "cannot shrink from %s to %s", &current, &size)
	}
}

// canonical passes an object through its Go type, which drops unknown fields and nulls as the server does. It returns nil
// for an object that can't be decoded, which BuiltIn reports.
func canonical(u *unstructured.Unstructured) map[string]any {
	if u == nil {
		return nil
	}
	typed := newBuiltIn(u.GroupVersionKind())
	if typed == nil {
		return nil
	}
	r := &report{of: object.Object{Unstructured: u}}
	if r.decode(nil, u.Object, typed); r.failed() {
		return nil
	}
	typed.SetManagedFields(nil)
	switch typed := typed.(type) {
	case *corev1.Secret:
		if typed.Data == nil {
			typed.Data = map[string][]byte{}
		}
		for key, value := range typed.StringData {
			typed.Data[key] = []byte(value)
		}
	case *appsv1.StatefulSet:
		for i := range typed.Spec.VolumeClaimTemplates {
			claim := &typed.Spec.VolumeClaimTemplates[i]
			claim.TypeMeta, claim.Status = metav1.TypeMeta{}, corev1.PersistentVolumeClaimStatus{}
		}
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil
	}
	return content
}
