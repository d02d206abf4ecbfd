package apply

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// awaitOldPods follows the wait for readiness, which tolerates old pods, and lets them finish with what is about to be pruned.
// No later revision would know of those objects, and Helm would have succeeded by now, so pods that stay are only a warning.
func awaitOldPods(ctx context.Context, c client, outgoing plan.Outgoing) error {
	const stage = "before pruning"
	if c.waits.SkipAwait {
		return nil
	}
	workloads := slices.DeleteFunc(slices.Clone(outgoing.Users), func(o object.Object) bool { return c.waits.Skips(o.Key()) })
	var rollouts []ready.Target
	for _, o := range object.OfKind(workloads, object.Deployment) {
		rollouts = append(rollouts, ready.Target{Key: o.Key(), Version: versionOf(o), Check: ready.RolledOut})
	}
	err := c.wait(stage, "rolled out").For(ctx, rollouts)
	if err == nil {
		err = awaitShutdowns(ctx, c, stage, workloads, object.Keys(plan.Objects(outgoing.Deletes)))
	}
	if timedOut(ctx, err) {
		log.Warn(ctx, "pruning what old pods still use: %v", err)
		return nil
	}
	return err
}

// awaitShutdowns waits for the pods of some workloads that are shutting down, and warns of the others that use a pruned object.
func awaitShutdowns(ctx context.Context, c client, stage string, workloads []object.Object, pruned []object.Key) error {
	pods, err := kube.Map(ctx, workloads, func(o object.Object) ([]object.Object, error) {
		pods, err := live.Selected(ctx, c.cluster, o)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("listing the pods of %s: %w", o.Key(), err)
		}
		return pods, nil
	})
	if err != nil {
		return err
	}
	var stopping []ready.Target
	var stranded []object.Key
	for _, pod := range object.Unique(slices.Concat(pods...)) {
		isRunning := pod.GetDeletionTimestamp() == nil && !object.HasEnded(pod.Object)
		if ready.IsShuttingDown(pod) && !ready.IsPastGrace(pod, c.cluster.Now()) {
			stopping = append(stopping, ready.Stopped(pod.Key(), string(pod.GetUID()), c.cluster.Now))
		} else if isRunning && object.NeedsAny(pod, pruned) {
			stranded = append(stranded, pod.Key())
		}
	}
	if len(stranded) > 0 {
		// Deleting such a pod is no cure: under a pause or below a partition, its successor has the old template too.
		log.Warn(ctx, "no rollout replaces %s, whose configuration is pruned: finish the rollout before a container restarts", log.Some(stranded, 3))
	}
	return c.wait(stage, "gone").For(ctx, stopping)
}
