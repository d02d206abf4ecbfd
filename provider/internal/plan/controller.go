package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// dropsControllerOf reports that the target lacks an autoscaler or a custom resource that was aimed at an object, or owns it.
// No controller will then look after the values that it gave the object, such as a selector for pods that are about to go.
func (w writer) dropsControllerOf(key object.Key, live metav1.Object, path string) bool {
	return slices.ContainsFunc(w.droppedRequests, func(o object.Object) bool {
		return isOwnerOf(o, live) || isAimedAt(o, key) && (!isAutoscaler(o) || path == "spec.replicas")
	})
}

func isAutoscaler(o object.Object) bool {
	return object.Field[any](o.Object, "spec", "scaleTargetRef") != nil
}

func (w writer) findDroppedRequests() (dropped []object.Object) {
	for _, revision := range w.InEffect {
		for _, o := range revision.Objects {
			asks := isCustom(o.Kind()) || isAutoscaler(o)
			if _, stays := w.wanted[o.Key()]; asks && !stays && !object.Kept(o) {
				dropped = append(dropped, o)
			}
		}
	}
	return dropped
}

// isAimedAt reports an object whose spec refers to a name, as a targetRef does. The kind doesn't count, since a controller
// that is aimed at a workload also changes the Service of that name.
func isAimedAt(o object.Object, key object.Key) bool {
	for _, value := range object.Field[map[string]any](o.Object, "spec") {
		if reference, _ := value.(map[string]any); reference["name"] == key.Name {
			return o.GetNamespace() == "" || o.GetNamespace() == key.Namespace
		}
	}
	return false
}

func isOwnerOf(owner object.Object, live metav1.Object) bool {
	return slices.ContainsFunc(live.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		return reference.Kind == owner.GetKind() && reference.Name == owner.GetName()
	})
}
