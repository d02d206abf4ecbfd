package apply

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// detach takes owner references off objects that are to stay.
func detach(ctx context.Context, c client, detachments []plan.Detachment) error {
	return kube.Each(ctx, detachments, func(_ int, d plan.Detachment) error {
		if err := c.retry(ctx, d.Key(), func(bool) error { return detachOnce(ctx, c, d) }); err != nil && !apierrors.IsNotFound(err) {
			// Not wrapped: a caller would take a conflict for one on its own object.
			return errors.New("removing an owner reference from " + d.Key().String() + ", so that it outlives that owner: " + err.Error())
		}
		return nil
	})
}

func detachOnce(ctx context.Context, c client, d plan.Detachment) error {
	now, err := c.read(ctx, d.Object, false)
	if err != nil || now.Object == nil {
		return err
	}
	remaining := d.Remaining(now.Object.GetOwnerReferences())
	if len(remaining) == len(now.Object.GetOwnerReferences()) {
		return nil
	}
	metadata := map[string]any{"resourceVersion": now.Object.GetResourceVersion(), "ownerReferences": remaining}
	if _, err := c.patch(ctx, d.Object, map[string]any{"metadata": metadata}); err != nil {
		return err
	}
	log.Info(ctx, "%s", d)
	return nil
}

// findCollected returns the writes of detached objects that the garbage collector has taken all the same.
func findCollected(ctx context.Context, c client, writes []plan.Step, detachments []plan.Detachment) ([]plan.Step, error) {
	isDetached := map[object.Key]bool{}
	for _, d := range detachments {
		isDetached[d.Key()] = true
	}
	detached := plan.Where(writes, func(step plan.Step) bool { return isDetached[step.Key()] })
	now, err := live.Heads(ctx, c.cluster, plan.Objects(detached))
	if err != nil {
		return nil, err
	}
	return plan.Where(detached, func(step plan.Step) bool { return step.Replan(now[step.Key()]).Action == plan.Create }), nil
}
