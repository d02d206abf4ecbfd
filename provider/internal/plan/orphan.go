package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// ControllerRevision is the kind in which a StatefulSet keeps its history.
var ControllerRevision = schema.GroupKind{Group: "apps", Kind: "ControllerRevision"}

// A ControllerRevision is named after its StatefulSet and this label.
const revisionHashLabel = "controller.kubernetes.io/hash"

// UnfinishedSets returns the StatefulSets whose recreation a revision that has not succeeded may have left half done.
func (r Request) UnfinishedSets() (sets []object.Object) {
	for _, revision := range r.InEffect {
		if !revision.Deployed {
			sets = append(sets, object.OfKind(revision.Objects, object.StatefulSet)...)
		}
	}
	return object.Unique(sets)
}

// IsOrphaned reports a pod or a ControllerRevision that a StatefulSet of the release has had, and has let go or is letting go.
func (r Request) IsOrphaned(set object.Key, found Content) bool {
	_, named := OrdinalOf(set.Stub().Unstructured, found.Object)
	if found.GroupKind == ControllerRevision {
		named = found.Namespace == set.Namespace && found.Name == set.Name+"-"+found.Object.GetLabels()[revisionHashLabel]
	}
	live := r.Live[set]
	isOrphaning := live.terminating() && slices.Contains(live.Object.GetFinalizers(), metav1.FinalizerOrphanDependents)
	loose := len(found.Object.GetOwnerReferences()) == 0 || isOrphaning && metav1.IsControlledBy(found.Object, live.Object)
	return named && loose && r.hasSelected(set, found.Object)
}

// hasSelected reports whether any revision in effect gives a StatefulSet a selector that matches an object.
func (r Request) hasSelected(set object.Key, live metav1.Object) bool {
	return slices.ContainsFunc(r.InEffect, func(revision Revision) bool {
		return slices.ContainsFunc(revision.Objects, func(o object.Object) bool {
			if o.Key() != set {
				return false
			}
			selector := object.PodSelector(o.Unstructured)
			return selector != nil && selector.Matches(labels.Set(live.GetLabels()))
		})
	})
}

// orphanRemovals has what a StatefulSet has let go share its fate.
func (r remover) orphanRemovals(removals []Step) (steps []Step) {
	for _, set := range removals {
		if len(r.Orphaned[set.Key()]) == 0 || !r.goesOrWouldGo(set) {
			continue
		}
		for _, key := range r.Orphaned[set.Key()] {
			steps = append(steps, r.step(key.Stub(), func(step Step) Step { return r.removeOrphan(step, set) }))
		}
	}
	return steps
}

// goesOrWouldGo reports a removal that deletes its object, or that would if the object were still there.
func (r remover) goesOrWouldGo(removal Step) bool {
	if !removal.Live.exists() {
		removal.Live.Object = r.Release.Stamp(removal.Declared).Unstructured
		removal = r.remove(removal)
	}
	return removal.Action == Delete
}

func (r remover) removeOrphan(step, set Step) Step {
	live := step.Live.Object
	if live == nil || live.GetUID() != r.Live[step.Key()].Object.GetUID() {
		return step
	}
	if len(live.GetOwnerReferences()) > 0 && (!set.Live.exists() || !metav1.IsControlledBy(live, set.Live.Object)) {
		return step.kept("it has a new owner")
	}
	// Kubernetes' own roles let nobody but its controllers delete one.
	step.Optional = step.Kind() == ControllerRevision
	return r.delete(step, "an unfinished recreation of "+set.Key().String()+" left it")
}

// podsToRelabel returns those that a StatefulSet is to adopt, and that are labelled for another revision's selector.
func (w writer) podsToRelabel(set object.Object) []object.Key {
	return slices.DeleteFunc(slices.Clone(w.Orphaned[set.Key()]), func(key object.Key) bool {
		selector := object.PodSelector(set.Unstructured)
		return key.GroupKind != object.Pod || selector == nil || selector.Matches(labels.Set(w.Live[key].Object.GetLabels()))
	})
}
