package apply

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// A deletion in the foreground that ends within this time costs no search for its pods.
const drainTime = time.Second

// awaitDependents waits for the pods that are noted for some steps' objects, and for the workloads that are draining in the foreground.
func awaitDependents(ctx context.Context, c client, stage string, steps, draining []plan.Step) error {
	err := awaitDrained(ctx, c, stage, c.leaving.of(steps), draining)
	if err == nil {
		c.leaving.forget(steps)
		return nil
	}
	if !timedOut(ctx, err) || !slices.ContainsFunc(steps, func(step plan.Step) bool { return step.PodsMayLinger }) {
		return err
	}
	warnOfLingering(ctx, err)
	// Nothing is left that a later try, or a rollback, would wait for again.
	c.leaving.forget(steps)
	if err := c.leaving.store(ctx); err != nil {
		return err
	}
	return finishInBackground(ctx, c, draining)
}

func awaitDrained(ctx context.Context, c client, stage string, owners plan.PodOwners, draining []plan.Step) error {
	if goAtOnce(ctx, c, stage, draining) {
		draining = nil
	}
	for _, step := range draining {
		owners.Add(step.Live.Object.GetUID(), step.GetNamespace())
	}
	sawAll, err := awaitPods(ctx, c, stage, owners)
	if err != nil || goAtOnce(ctx, c, stage, draining) {
		return err
	}
	if sawAll {
		if err := finishInBackground(ctx, c, draining); err != nil {
			return err
		}
	}
	return c.wait(stage, "gone").For(ctx, c.goneTargets(draining))
}

func (c client) goneTargets(deleted []plan.Step) []ready.Target {
	targets := make([]ready.Target, len(deleted))
	for i, step := range deleted {
		targets[i] = c.goneTarget(step)
	}
	return targets
}

// goAtOnce leaves any failure to the longer wait that follows.
func goAtOnce(ctx context.Context, c client, stage string, deleted []plan.Step) bool {
	wait := c.wait(stage, "gone")
	wait.Timeout = drainTime
	return wait.For(ctx, c.goneTargets(deleted)) == nil
}

// awaitPods waits for the pods that go with some owners, and reports whether the credentials let it see all of them.
// A controller may make one more before it learns of its own deletion, so the search is repeated until it finds none.
func awaitPods(ctx context.Context, c client, stage string, owners plan.PodOwners) (sawAll bool, err error) {
	for {
		pods, complete, err := live.PodsOf(ctx, c.cluster, owners)
		var targets []ready.Target
		for _, pod := range pods {
			if pod.Doomed && !c.isDoneWith(pod.Object, pod) {
				targets = append(targets, c.podTarget(pod))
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

func (c client) podTarget(pod live.OwnedPod) ready.Target {
	target := ready.Gone(pod.Key, "v1", string(pod.Object.GetUID()), c.cluster.Now)
	isGone := target.Check
	target.Check = func(now *unstructured.Unstructured) ready.Status {
		if c.isDoneWith(now, pod) {
			return ready.Status{Done: true}
		}
		return isGone(now)
	}
	return target
}

// isDoneWith reports a pod that is still there, and no longer worth waiting for.
func (c client) isDoneWith(now metav1.Object, found live.OwnedPod) bool {
	if now.GetDeletionTimestamp() != nil {
		return c.replaces && !ready.IsShuttingDown(now)
	}
	// Someone may have orphaned it, or given it another owner.
	return !slices.EqualFunc(now.GetOwnerReferences(), found.Object.GetOwnerReferences(), isSameOwner)
}

func isSameOwner(a, b metav1.OwnerReference) bool { return a.UID == b.UID }

// finishInBackground lets workloads go without what they still own. That may never go, as a claim that someone's pod mounts.
func finishInBackground(ctx context.Context, c client, draining []plan.Step) error {
	return kube.Each(ctx, draining, func(_ int, step plan.Step) error {
		options := deleteOptions(step, false)
		options.PropagationPolicy = new(metav1.DeletePropagationBackground)
		// After a conflict, the name is another object's. If someone else began the deletion, we may have no right to hurry it.
		if err := c.delete(ctx, step.Object, options); err != nil && !apierrors.IsConflict(err) && !apierrors.IsForbidden(err) {
			return fmt.Errorf("deleting %s: %w", step.Key(), err)
		}
		return nil
	})
}
