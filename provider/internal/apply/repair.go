package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/merge"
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
	now, err := a.read(ctx, step.Declared, true)
	if step = step.Replan(now); err != nil || step.Action != change.Update {
		return err
	}
	if _, err = a.write(ctx, step, true); !apierrors.IsInvalid(err) {
		return err
	}
	// An added field may exclude the one that we put back, as valueFrom does value. This replaces whole lists.
	resource, err := a.resource(ctx, step.Declared)
	if err == nil {
		_, err = mergePatch(ctx, resource, step.GetName(), merge.Merge(merge.Input{Wanted: step.Declared}).Object.Object)
	}
	return err
}
