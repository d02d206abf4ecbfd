package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// PodOwners gives, by the UID of an object that has pods, their namespace. That is empty if they may be in any.
type PodOwners map[types.UID]string

// Add notes that an owner has pods in a namespace.
func (p PodOwners) Add(owner types.UID, namespace string) {
	if before, known := p[owner]; known && before != namespace {
		namespace = metav1.NamespaceAll
	}
	p[owner] = namespace
}

// Leaving holds the owners of pods that may outlive deleted objects, by a digest of each object's name that fits in a label.
type Leaving map[string]PodOwners

func leavingID(deleted object.Key) string { return object.Digest(deleted.ID())[:12] }

// Add notes that an owner has pods in a namespace, which go with a deleted object.
func (l Leaving) Add(deleted object.Key, owner types.UID, namespace string) {
	id := leavingID(deleted)
	if l[id] == nil {
		l[id] = PodOwners{}
	}
	l[id].Add(owner, namespace)
}

// Of returns the owners whose pods go with a deleted object.
func (l Leaving) Of(deleted object.Key) PodOwners {
	if len(l) == 0 {
		return nil
	}
	return l[leavingID(deleted)]
}

// Forget drops the notes on a deleted object.
func (l Leaving) Forget(deleted object.Key) { delete(l, leavingID(deleted)) }

// letPodsLinger marks the deletions of a prune. Helm waits for no pod there, and no later step needs the name of what goes.
func letPodsLinger(deletes []Step) {
	for i, step := range deletes {
		deletes[i].PodsMayLinger = true
		// Kubernetes deletes a claim once its last pod has gone.
		deletes[i].MayLinger = step.Kind() == object.VolumeClaim || step.Kind() == object.Pod
	}
}

// Propagation says what a deletion does to the object's dependents.
//
// In the foreground a workload stays until its pods are gone, which outlasts an interruption and takes no right to see
// pods. That would harm any other owner: its dependents would go while a finalizer still needs them, an operator may make
// them again for as long as it sees their owner, and the garbage collector takes half a minute to learn of a new kind.
func (s Step) Propagation() metav1.DeletionPropagation {
	switch {
	case s.Orphans:
		return metav1.DeletePropagationOrphan
	case s.isBusyWorkload() && !s.hasOthersFinalizer():
		return metav1.DeletePropagationForeground
	}
	return metav1.DeletePropagationBackground
}

// MayLeavePods reports a deletion after which the object's pods may outlive it. Nothing then says whose they were.
func (s Step) MayLeavePods() bool {
	mayHavePods := s.isBusyWorkload() || isCustom(s.Kind()) || s.Kind() == object.CRD && len(s.Live.Contents) > 0
	return mayHavePods && s.Propagation() == metav1.DeletePropagationBackground
}

// isBusyWorkload reports a built-in workload that may have running pods.
func (s Step) isBusyWorkload() bool {
	hasSucceeded := s.Succeeded || s.Kind() == object.Job && object.HasSucceeded(s.Live.content())
	return object.TemplatePath(s.Kind()) != nil && !hasSucceeded
}

func (s Step) hasOthersFinalizer() bool {
	return slices.ContainsFunc(s.Live.Object.GetFinalizers(), func(name string) bool { return name != metav1.FinalizerDeleteDependents })
}

// AwaitsDependents reports an object that is being deleted in the foreground.
func AwaitsDependents(live metav1.Object) bool {
	return live.GetDeletionTimestamp() != nil && slices.Contains(live.GetFinalizers(), metav1.FinalizerDeleteDependents)
}
