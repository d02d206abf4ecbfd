package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// makeWay deletes the object that a step recreates, and waits until it is gone.
func makeWay(ctx context.Context, c client, doing string, step plan.Step, exact bool) error {
	if step.Immutable {
		if err := wouldCreate(ctx, c, step); err != nil {
			return fmt.Errorf("it was not recreated, since the new object would be refused: %w", err)
		}
		log.Info(ctx, "recreating %s, since %s", step.Key(), step.Reason)
	}
	if step.Orphans {
		if err := readyForAdoption(ctx, c, step); err != nil {
			return err
		}
		// Getting it ready has changed it.
		exact = false
	}
	if err := c.notePods(ctx, []plan.Step{step}); err != nil {
		return err
	}
	if err := deleteOnce(ctx, c, step, exact); err != nil {
		return err
	}
	return awaitGone(ctx, c, doing, []plan.Step{step})
}

// wouldCreate asks the API server, which notices that a name is taken only after all its other checks.
func wouldCreate(ctx context.Context, c client, step plan.Step) error {
	err := c.dryRun(ctx, nil, object.Object{Unstructured: withoutAllocations(step.Fresh(), step.Live.Whole())})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// withoutAllocations leaves out of a Service the address and the ports that the live one holds until it is deleted.
func withoutAllocations(fresh object.Object, live *unstructured.Unstructured) *unstructured.Unstructured {
	if live == nil {
		return fresh.Unstructured
	}
	return plan.WithoutAllocations(fresh, plan.AllocationsOf(object.Object{Unstructured: live})).Unstructured
}

// recreateRefused is for an update that the server has refused as invalid. If it would create the same object, the fault is
// an immutable field that the plan didn't know of, and the step is planned again with that.
func (p putter) recreateRefused(ctx context.Context, refused outcome, refusal error) (outcome, error) {
	step := refused.step
	if !plan.CanRecreate(step.Kind()) || wouldCreate(ctx, p.client, step) != nil {
		return refused, refusal
	}
	found := live.Objects{step.Key(): step.Live}
	live.AddDependents(ctx, p.cluster, found, []object.Object{step.Object}, live.AllData)
	now := found[step.Key()]
	now.Immutable = true
	again := step.Replan(now)
	switch again.Action {
	case plan.Recreate:
		return p.put(ctx, putting{doing: "applying", step: step, live: step.Live, immutable: step.Live.Object.GetUID()})
	case plan.Update:
		return refused, fmt.Errorf("%w\nA new object would be accepted, so a field is immutable: %s", refusal, plan.Remedy(step))
	}
	return refused, fmt.Errorf("%w\nIt was not recreated, since that loses data and the plan didn't foresee it: %s", refusal, again.Reason)
}
