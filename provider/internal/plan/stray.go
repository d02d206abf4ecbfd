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

// strayRemovals has what a StatefulSet has let go share its fate.
func (p *planner) strayRemovals(removals []Step) (steps []Step) {
	for _, set := range removals {
		if len(p.Orphaned[set.Key()]) == 0 || !p.goesOrWouldGo(set) {
			continue
		}
		for _, key := range p.Orphaned[set.Key()] {
			steps = append(steps, p.step(key.Stub(), func(step Step) Step { return p.removeStray(step, set) }))
		}
	}
	return steps
}

// goesOrWouldGo reports a removal that deletes its object, or that would if the object were still there.
func (p *planner) goesOrWouldGo(removal Step) bool {
	if !removal.Live.exists() {
		removal.Live.Object = p.Release.Stamp(removal.Declared).Unstructured
		removal = p.remove(removal)
	}
	return removal.Action == Delete
}

func (p *planner) removeStray(step, set Step) Step {
	live := step.Live.Object
	if live == nil || live.GetUID() != p.Live[step.Key()].Object.GetUID() {
		return step
	}
	if len(live.GetOwnerReferences()) > 0 && (!set.Live.exists() || !metav1.IsControlledBy(live, set.Live.Object)) {
		return step.kept("it has a new owner")
	}
	// Kubernetes' own roles let nobody but its controllers delete one.
	step.Optional = step.Kind() == ControllerRevision
	return p.delete(step, "an unfinished recreation of "+set.Key().String()+" left it")
}

// strayPods returns those that a StatefulSet is to adopt, and that are labelled for another revision's selector.
func (p *planner) strayPods(set object.Object) []object.Key {
	return slices.DeleteFunc(slices.Clone(p.Orphaned[set.Key()]), func(key object.Key) bool {
		selector := object.PodSelector(set.Unstructured)
		return key.GroupKind != object.Pod || selector == nil || selector.Matches(labels.Set(p.Live[key].Object.GetLabels()))
	})
}
