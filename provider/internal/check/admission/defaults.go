package admission

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/builtin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// admitted returns the object as far as admission has got with it.
func (r *request) admitted() object.Object {
	if r.current.Unstructured != nil {
		return r.current
	}
	r.current = r.defaulted(r.Object)
	if r.Old == nil {
		r.current = object.Object{Unstructured: r.current.DeepCopy(), Source: r.Source}
		complete(r.cluster, r.current)
	}
	return r.current
}

func (r *request) defaulted(o object.Object) object.Object {
	if r.Schema != nil {
		return r.Schema.Defaulted(o)
	}
	return validate.Defaulted(o)
}

// typed is admitted in the Go type of its kind, or nil if it has none.
func (r *request) typed() builtin.Object {
	typed, _ := validate.Typed(r.admitted())
	return typed
}

// complete gives a new object what the server and its built-in plugins add, and a policy or a quota may ask about.
func complete(cluster Cluster, o object.Object) {
	o.SetUID("00000000-0000-0000-0000-000000000000")
	o.SetCreationTimestamp(metav1.NewTime(time.Now()))
	spec := object.Field[map[string]any](o.Object, "spec")
	if spec == nil {
		return
	}
	setDefaultClass := func(field string, kind schema.GroupKind, isDefault func(*unstructured.Unstructured) bool) {
		if spec[field] != nil || !isInspected(cluster, o.GetNamespace()) {
			return
		}
		classes, _ := cluster.List(kind, "")
		if i := slices.IndexFunc(classes, isDefault); i >= 0 {
			spec[field] = classes[i].GetName()
		}
	}
	switch o.Kind() {
	case object.Pod:
		setAccount(cluster, o.GetNamespace(), spec)
		setDefaultClass("priorityClassName", object.PriorityClass, func(class *unstructured.Unstructured) bool {
			return object.Field[bool](class.Object, "globalDefault")
		})
	case object.VolumeClaim:
		if _, old := o.GetAnnotations()[corev1.BetaStorageClassAnnotation]; !old {
			setDefaultClass("storageClassName", object.StorageClass, annotated("storageclass.kubernetes.io/is-default-class"))
		}
	case object.Ingress:
		if _, old := o.GetAnnotations()["kubernetes.io/ingress.class"]; !old {
			setDefaultClass("ingressClassName", object.IngressClass, annotated("ingressclass.kubernetes.io/is-default-class"))
		}
	}
}

func setAccount(cluster Cluster, namespace string, pod map[string]any) {
	name := cmp.Or(object.Field[string](pod, "serviceAccountName"), object.Field[string](pod, "serviceAccount"), "default")
	pod["serviceAccountName"] = name
	if !isInspected(cluster, namespace) {
		return
	}
	account, _ := cluster.Get(object.Key{GroupKind: object.ServiceAccount, Namespace: namespace, Name: name})
	if account != nil && pod["imagePullSecrets"] == nil && account.Object["imagePullSecrets"] != nil {
		pod["imagePullSecrets"] = account.DeepCopy().Object["imagePullSecrets"]
	}
}

// isInspected reports whether any policy or quota is there to care for the defaults that take a request to learn.
func isInspected(cluster Cluster, namespace string) bool {
	has := func(kind schema.GroupKind, namespace string) bool {
		found, _ := cluster.List(kind, namespace)
		return len(found) > 0
	}
	return has(validatingBinding, "") || has(mutatingBinding, "") || has(object.Quota, namespace)
}

func annotated(annotation string) func(*unstructured.Unstructured) bool {
	return func(class *unstructured.Unstructured) bool { return class.GetAnnotations()[annotation] == "true" }
}
