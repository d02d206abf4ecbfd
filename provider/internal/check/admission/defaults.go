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

var (
	ingress      = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	ingressClass = schema.GroupKind{Group: "networking.k8s.io", Kind: "IngressClass"}
)

// admitted returns the object as far as admission has got with it.
func (r *request) admitted() object.Object {
	if r.current.Unstructured != nil {
		return r.current
	}
	r.current = r.defaulted(r.Object)
	if r.Old == nil {
		r.current = object.Object{Unstructured: r.current.DeepCopy(), Source: r.Source}
		r.complete(r.current.Unstructured)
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
func (r *request) complete(u *unstructured.Unstructured) {
	u.SetUID("00000000-0000-0000-0000-000000000000")
	u.SetCreationTimestamp(metav1.NewTime(time.Now()))
	spec := object.Field[map[string]any](u.Object, "spec")
	if spec == nil {
		return
	}
	switch r.Kind() {
	case object.Pod:
		r.completePod(spec)
	case object.VolumeClaim:
		if _, old := u.GetAnnotations()[corev1.BetaStorageClassAnnotation]; !old {
			r.setDefaultClass(spec, "storageClassName", object.StorageClass, annotated("storageclass.kubernetes.io/is-default-class"))
		}
	case ingress:
		if _, old := u.GetAnnotations()["kubernetes.io/ingress.class"]; !old {
			r.setDefaultClass(spec, "ingressClassName", ingressClass, annotated("ingressclass.kubernetes.io/is-default-class"))
		}
	}
}

func (r *request) completePod(spec map[string]any) {
	name := cmp.Or(object.Field[string](spec, "serviceAccountName"), object.Field[string](spec, "serviceAccount"), "default")
	spec["serviceAccountName"] = name
	if !r.isInspected() {
		return
	}
	account, _ := r.cluster.Get(object.Key{GroupKind: object.ServiceAccount, Namespace: r.GetNamespace(), Name: name})
	if account != nil && spec["imagePullSecrets"] == nil && account.Object["imagePullSecrets"] != nil {
		spec["imagePullSecrets"] = account.DeepCopy().Object["imagePullSecrets"]
	}
	r.setDefaultClass(spec, "priorityClassName", object.PriorityClass, func(class *unstructured.Unstructured) bool {
		return object.Field[bool](class.Object, "globalDefault")
	})
}

// isInspected reports whether any policy or quota is there to care for the defaults that take a request to learn.
func (r *request) isInspected() bool {
	has := func(kind schema.GroupKind, namespace string) bool {
		found, _ := r.cluster.List(kind, namespace)
		return len(found) > 0
	}
	return has(validatingBinding, "") || has(mutatingBinding, "") || has(object.Quota, r.GetNamespace())
}

func annotated(annotation string) func(*unstructured.Unstructured) bool {
	return func(class *unstructured.Unstructured) bool { return class.GetAnnotations()[annotation] == "true" }
}

func (r *request) setDefaultClass(spec map[string]any, field string, kind schema.GroupKind, isDefault func(*unstructured.Unstructured) bool) {
	if spec[field] != nil || !r.isInspected() {
		return
	}
	classes, _ := r.cluster.List(kind, "")
	if i := slices.IndexFunc(classes, isDefault); i >= 0 {
		spec[field] = classes[i].GetName()
	}
}
