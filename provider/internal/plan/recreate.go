package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// NeverRecreated holds the kinds that a new object of the same name could never stand in for.
var NeverRecreated = []schema.GroupKind{object.VolumeClaim, object.Volume, object.Namespace, object.CRD}

// CanRecreate is false for a kind in NeverRecreated.
func CanRecreate(kind schema.GroupKind) bool { return !slices.Contains(NeverRecreated, kind) }

// Recreates reports whether the user lets an object be deleted and made again.
func (p Policy) Recreates(key object.Key) bool {
	return CanRecreate(key.GroupKind) && slices.ContainsFunc(p.Recreate, func(s object.Selector) bool { return s.Matches(key) })
}

// recreating turns an update that would change an immutable field into a deletion and a creation, where that is allowed.
func (w writer) recreating(update Step) Step {
	if !w.Policy.Recreates(update.Key()) || isKept(update) {
		return update
	}
	seen, _ := update.Presumed()
	live := seen.Live.Whole()
	if live == nil {
		return update
	}
	merged := seen.Merged().Object
	if !update.Live.Immutable && !w.isImmutable(merged, seen.merging.Before, live) {
		return update
	}
	step := update.with(Recreate, "an immutable field changes")
	step.Immutable = true
	step.Orphans = step.Kind() == object.StatefulSet
	if !step.Orphans {
		step = w.deleting(step)
	}
	found := w.Found[step.Key()]
	predatesAttempt := w.Undo && found.present() && found.Object.GetUID() == live.GetUID()
	if predatesAttempt && step.LosesData() {
		return update.kept("it can't be rolled back without being deleted, with its data").warning()
	}
	// An autoscaler or ignoreDrift may have a say in the count, as in any update.
	if replicas, set := replicasOf(merged.Object); set {
		step.Object = withReplicas(step.Object, replicas)
	}
	return step
}

// resuming gives the second half of a recreation the count of replicas that the whole would have had.
func (w writer) resuming(create Step) Step {
	if !w.Policy.Recreates(create.Key()) {
		return create
	}
	had, counted := replicasOf(w.Live[create.Key()].content())
	if !counted {
		had, counted = replicasAmong(create.Unstructured, w.PodsToAdopt)
	}
	if !counted {
		return create
	}
	update := create
	update.Live = Live{Object: withReplicas(create.Object, had).Unstructured}
	update = w.scaling(w.update(update, create.Reason))
	replicas, set := replicasOf(update.Merged().Object.Object)
	if !set {
		replicas = had
	}
	create.Object = withReplicas(create.Object, replicas)
	create.adoptsPods = true
	if update.LosesData() {
		create.Data = update.Data
		create.Reason = update.Reason
	}
	return create
}

// MayAdoptPods reports a StatefulSet that an interrupted recreation may have deleted, leaving its pods.
func (p Policy) MayAdoptPods(step Step) bool {
	return step.Action == Create && step.Kind() == object.StatefulSet && p.Recreates(step.Key())
}

func withReplicas(o object.Object, count int64) object.Object {
	counted := object.Object{Unstructured: o.DeepCopy(), Source: o.Source}
	_ = unstructured.SetNestedField(counted.Object, count, "spec", "replicas") // A spec that is no map is reported by the checks.
	return counted
}

func isKept(s Step) bool { return object.Kept(s.Declared) || object.Kept(s.Live.Object) }

// isImmutable reports an object that can't be updated to next, though next could be created.
func (w writer) isImmutable(next object.Object, earlier []object.Object, live *unstructured.Unstructured) bool {
	if custom := w.schemaOf(next.Kind()); custom != nil {
		return validate.Fails(custom.Check(next, live)) && !validate.Fails(custom.Check(next, nil))
	}
	if len(earlier) == 0 {
		earlier = []object.Object{{}}
	}
	// A failed revision may or may not have got as far as the object.
	return slices.ContainsFunc(earlier, func(before object.Object) bool {
		return validate.Frozen(validate.Server{}.Update(next, before.Unstructured, live))
	})
}

// Fresh returns the object as a step would write it if there were none yet.
func (s Step) Fresh() object.Object { return merge.Merge(merge.Input{Wanted: s.Object}).Object }

// Remedy words the way past an immutable field that stands in the way of an update.
func Remedy(s Step) string {
	switch {
	case !CanRecreate(s.Kind()):
		return "restore it, or delete or rename the object"
	case isKept(s):
		return "restore it, or delete or rename the object, since `recreate` spares one whose helm.sh/resource-policy is keep"
	case s.Kind() == object.StatefulSet:
		return "restore it, or list the object in `recreate` to have it deleted and made again. Its pods and claims then stay: " +
			"a claim grows with its template if its StorageClass allows that, but never shrinks or changes class"
	}
	return "restore it, or list the object in `recreate` to have it deleted and made again"
}
