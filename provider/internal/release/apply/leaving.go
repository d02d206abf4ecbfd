package apply

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// leavingPods knows the pods of objects that are deleted in the background, by their direct owners. A pod names no others,
// so once those are gone nothing else leads from the pod to the object.
type leavingPods struct {
	progress Progress

	mu    sync.Mutex
	notes plan.Leaving
}

// notePods comes before deletions, and stores what it takes to find their pods afterwards, even after an interruption.
func (c client) notePods(ctx context.Context, deletions []plan.Step) error {
	roots := plan.PodOwners{}
	deletedWith := map[types.UID]object.Key{}
	for _, step := range plan.Where(deletions, plan.Step.MayLeavePods) {
		// A CRD takes its instances with it.
		for _, root := range append(slices.Clip(step.Live.Contents), plan.Content{Object: step.Live.Object}) {
			roots.Add(root.Object.GetUID(), root.Object.GetNamespace())
			deletedWith[root.Object.GetUID()] = step.Key()
		}
	}
	pods, _, err := live.PodsOf(ctx, c.cluster, roots)
	if err != nil || len(pods) == 0 {
		return err
	}
	c.leaving.note(pods, deletedWith)
	return c.leaving.store(ctx)
}

func (l *leavingPods) note(pods []live.OwnedPod, deletedWith map[types.UID]object.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, pod := range pods {
		for _, ancestor := range pod.Ancestors {
			if deleted, isRoot := deletedWith[ancestor]; isRoot {
				l.notes.Add(deleted, pod.Object.GetOwnerReferences()[0].UID, pod.Namespace)
			}
		}
	}
}

// of returns the owners whose pods go with the objects of some steps.
func (l *leavingPods) of(steps []plan.Step) plan.PodOwners {
	l.mu.Lock()
	defer l.mu.Unlock()
	owners := plan.PodOwners{}
	for _, step := range steps {
		for owner, namespace := range l.notes.Of(step.Key()) {
			owners.Add(owner, namespace)
		}
	}
	return owners
}

func (l *leavingPods) forget(steps []plan.Step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, step := range steps {
		l.notes.Forget(step.Key())
	}
}

func (l *leavingPods) store(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.progress.SetLeaving(ctx, l.notes)
}
