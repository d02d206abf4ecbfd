package apply

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// repair patches edited objects, at the drifted fields alone.
func (a *Applier) repair(ctx context.Context, steps []change.Step) error {
	return kube.Each(ctx, steps, func(_ int, step change.Step) error {
		if err := a.retry(ctx, step.Key(), func(bool) error { return a.patchDrift(ctx, step) }); err != nil {
			return fmt.Errorf("repairing %s: %w", step.Key(), err)
		}
		return nil
	})
}

func (a *Applier) patchDrift(ctx context.Context, step change.Step) error {
	o := step.Declared
	resource, _, err := a.resource(ctx, o)
	if err != nil {
		return err
	}
	now, err := a.read(ctx, o, true)
	if step = step.Replan(now); err != nil || step.Action != change.Update {
		return err
	}
	wanted, err := json.Marshal(step.Object.Object)
	if err != nil {
		return err
	}
	// Left out here, the resourceVersion lands in the patch and guards the lists that it replaces.
	live := now.Whole().DeepCopy()
	live.SetResourceVersion("")
	current, err := json.Marshal(live.Object)
	if err != nil {
		return err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(current, wanted, current)
	if err == nil {
		err = mergePatch(ctx, resource, o.GetName(), json.RawMessage(patch))
	}
	if apierrors.IsInvalid(err) {
		// An added field may exclude the one that we put back, as valueFrom does value. This replaces whole lists.
		return mergePatch(ctx, resource, o.GetName(), object.AsStored(o).Object)
	}
	return err
}
