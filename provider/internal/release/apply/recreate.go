package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// makeWay deletes the object that a step recreates, and waits until it is gone.
func (a *Applier) makeWay(ctx context.Context, doing string, step plan.Step, exact bool) error {
	if step.Immutable {
		if err := a.wouldCreate(ctx, step); err != nil {
			return fmt.Errorf("it was not recreated, since the new object would be refused: %w", err)
		}
		log.Info(ctx, "recreating %s, since %s", step.Key(), step.Reason)
	}
	if step.Orphans {
		if err := a.readyForAdoption(ctx, step); err != nil {
			return err
		}
	}
	// Getting it ready has changed it.
	if err := a.deleteOnce(ctx, step, exact && !step.Orphans); err != nil {
		return err
	}
	return a.gone(ctx, doing, []plan.Step{step})
}

// wouldCreate asks the API server, which notices that a name is taken only after all its other checks.
func (a *Applier) wouldCreate(ctx context.Context, step plan.Step) error {
	fresh := step.Fresh()
	resource, err := a.resource(ctx, fresh)
	if err == nil {
		options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: object.FieldManager}
		_, err = resource.Create(ctx, withoutAllocations(fresh, step.Live.Whole()), options)
	}
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (a *Applier) wouldDelete(ctx context.Context, step plan.Step) error {
	resource, err := a.resource(ctx, step.Object)
	if err == nil {
		err = resource.Delete(ctx, step.GetName(), metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// withoutAllocations leaves out of a Service the address and the ports that the live one holds until it is deleted.
func withoutAllocations(fresh object.Object, live *unstructured.Unstructured) *unstructured.Unstructured {
	if fresh.Kind() != object.Service {
		return fresh.Unstructured
	}
	service := fresh.DeepCopy()
	spec, held := object.Field[map[string]any](service.Object, "spec"), object.Field[map[string]any](live.Object, "spec")
	if spec["clusterIP"] == held["clusterIP"] && held["clusterIP"] != "None" {
		delete(spec, "clusterIP")
		delete(spec, "clusterIPs")
	}
	if spec["healthCheckNodePort"] == held["healthCheckNodePort"] {
		delete(spec, "healthCheckNodePort")
	}
	for _, port := range object.Items(spec, "ports") {
		for _, taken := range object.Items(held, "ports") {
			if port["nodePort"] == taken["nodePort"] {
				delete(port, "nodePort")
			}
		}
	}
	return service
}

// pastFrozenField is for an update that the server has refused as invalid. If it would create the same object, the fault is
// an immutable field that the plan didn't know of, and the step is planned again with that.
func (a *Applier) pastFrozenField(ctx context.Context, refused outcome, refusal error) (outcome, error) {
	step := refused.step
	if !plan.CanRecreate(step.Kind()) || a.wouldCreate(ctx, step) != nil {
		return refused, refusal
	}
	found := live.Objects{step.Key(): step.Live}
	live.AddDependents(ctx, a.Cluster, found, []object.Object{step.Object}, live.AllData)
	frozen := found[step.Key()]
	frozen.Frozen = true
	again := step.Replan(frozen)
	switch again.Action {
	case plan.Recreate:
		return a.put(ctx, putting{doing: "applying", step: step, live: step.Live, frozen: step.Live.Object.GetUID()})
	case plan.Update:
		return refused, fmt.Errorf("%w\nA new object would be accepted, so a field is immutable: %s", refusal, step.Remedy())
	}
	return refused, fmt.Errorf("%w\nIt was not recreated, since that loses data and the plan didn't foresee it: %s", refusal, again.Reason)
}
