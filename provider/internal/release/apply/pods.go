package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// A deletion in the foreground that ends within this time costs no search for its pods.
const drainTime = time.Second

// leavingPods knows the pods of objects that are deleted in the background, by their direct owners. A pod names no others,
// so once those are gone nothing else leads from the pod to the object.
type leavingPods struct {
	progress Progress
	// earlier holds the owners that earlier tries have noted.
	earlier plan.PodOwners

	mu sync.Mutex
	// noted holds those of this try, by the UID of the deleted object.
	noted map[types.UID]plan.PodOwners
}

// notePods comes before deletions, and stores what it takes to find their pods afterwards, even after an interruption.
func (c client) notePods(ctx context.Context, deletions []plan.Step) error {
	roots := plan.PodOwners{}
	deletedWith := map[types.UID]types.UID{}
	for _, step := range plan.Where(deletions, plan.Step.MayLeavePods) {
		// A CRD takes its instances with it.
		for _, root := range append(slices.Clip(step.Live.Contents), plan.Content{Object: step.Live.Object}) {
			roots.Add(root.Object.GetUID(), root.Object.GetNamespace())
			deletedWith[root.Object.GetUID()] = step.Live.Object.GetUID()
		}
	}
	pods, _, err := live.PodsOf(ctx, c.cluster, roots)
	if err != nil || len(pods) == 0 {
		return err
	}
	return c.leaving.note(ctx, pods, deletedWith)
}

func (l *leavingPods) note(ctx context.Context, pods []live.OwnedPod, deletedWith map[types.UID]types.UID) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.noted == nil {
		l.noted = map[types.UID]plan.PodOwners{}
	}
	all := plan.PodOwners{}
	for _, pod := range pods {
		owner := pod.Object.GetOwnerReferences()[0].UID
		all.Add(owner, pod.Namespace)
		for _, ancestor := range pod.Ancestors {
			if deleted, isRoot := deletedWith[ancestor]; isRoot {
				if l.noted[deleted] == nil {
					l.noted[deleted] = plan.PodOwners{}
				}
				l.noted[deleted].Add(owner, pod.Namespace)
			}
		}
	}
	return l.progress.Leaving(ctx, all)
}

// of returns the owners whose pods some deletions wait for. An object that an earlier try deleted may go at any time, so its pods always count.
func (l *leavingPods) of(deleted []plan.Step) plan.PodOwners {
	l.mu.Lock()
	defer l.mu.Unlock()
	owners := plan.PodOwners{}
	maps.Copy(owners, l.earlier)
	for _, step := range deleted {
		maps.Copy(owners, l.noted[step.Live.Object.GetUID()])
	}
	return owners
}

// awaitDependents waits for the pods of deleted objects, and for those of the objects that are draining in the foreground.
func awaitDependents(ctx context.Context, c client, stage string, deleted, draining []plan.Step) error {
	owners := c.leaving.of(deleted)
	drained := goAtOnce(ctx, c, stage, draining)
	if !drained {
		for _, step := range draining {
			owners.Add(step.Live.Object.GetUID(), step.GetNamespace())
		}
	}
	sawAll, err := awaitPods(ctx, c, stage, owners)
	if err != nil || drained || goAtOnce(ctx, c, stage, draining) {
		return err
	}
	if sawAll {
		if err := kube.Each(ctx, draining, func(_ int, step plan.Step) error { return finishInBackground(ctx, c, step) }); err != nil {
			return err
		}
	}
	return c.wait(stage, "gone").For(ctx, goneTargets(draining))
}

func goneTargets(deleted []plan.Step) []ready.Target {
	targets := make([]ready.Target, len(deleted))
	for i, step := range deleted {
		targets[i] = goneTarget(step)
	}
	return targets
}

// goAtOnce leaves any failure to the longer wait that follows.
func goAtOnce(ctx context.Context, c client, stage string, deleted []plan.Step) bool {
	wait := c.wait(stage, "gone")
	wait.Timeout = drainTime
	return wait.For(ctx, goneTargets(deleted)) == nil
}

// awaitPods waits for the pods that go with some owners, and reports whether the credentials let it see all of them.
// A controller may make one more before it learns of its own deletion, so the search is repeated until it finds none.
func awaitPods(ctx context.Context, c client, stage string, owners plan.PodOwners) (sawAll bool, err error) {
	for {
		pods, complete, err := live.PodsOf(ctx, c.cluster, owners)
		var targets []ready.Target
		for _, pod := range pods {
			if pod.Doomed {
				targets = append(targets, podTarget(pod))
			}
		}
		if err != nil || len(targets) == 0 {
			return complete, err
		}
		if err := c.wait(stage, "gone").For(ctx, targets); err != nil {
			return complete, err
		}
	}
}

func podTarget(pod live.OwnedPod) ready.Target {
	target := ready.Gone(pod.Key, "v1", string(pod.Object.GetUID()))
	isGone := target.Check
	target.Check = func(now *unstructured.Unstructured) ready.Status {
		// Someone has orphaned it, or given it another owner.
		if now.GetDeletionTimestamp() == nil && !slices.EqualFunc(now.GetOwnerReferences(), pod.Object.GetOwnerReferences(), isSameOwner) {
			return ready.Status{Done: true}
		}
		return isGone(now)
	}
	return target
}

func isSameOwner(a, b metav1.OwnerReference) bool { return a.UID == b.UID }

// finishInBackground lets a workload go whose pods are gone. What else it owns may never go, as a claim that someone's pod mounts.
func finishInBackground(ctx context.Context, c client, step plan.Step) error {
	options := deleteOptions(step, false)
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	// After a conflict, the name is another object's. If someone else began the deletion, we may have no right to hurry it.
	if err := c.delete(ctx, step.Object, options); err != nil && !apierrors.IsConflict(err) && !apierrors.IsForbidden(err) {
		return fmt.Errorf("deleting %s: %w", step.Key(), err)
	}
	return nil
}
