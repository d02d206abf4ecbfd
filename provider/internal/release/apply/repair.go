package apply

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func isRepair(step plan.Step) bool { return len(step.Paths) > 0 }

// repair patches edited objects, at the drifted fields alone.
func (p putter) repair(ctx context.Context, steps []plan.Step) error {
	return kube.Each(ctx, steps, func(_ int, step plan.Step) error {
		if err := p.retry(ctx, step.Key(), func(bool) error { return p.repairOnce(ctx, step) }); err != nil {
			return fmt.Errorf("repairing %s: %w", step.Key(), err)
		}
		return nil
	})
}

func (p putter) repairOnce(ctx context.Context, planned plan.Step) error {
	now, err := p.read(ctx, planned.Declared, true)
	if err != nil {
		return err
	}
	step := planned.Replan(now)
	if step.Action != plan.Update {
		return nil
	}
	stored, err := p.merge(ctx, step, true)
	p.result.noteStored(outcome{step, stored})
	if err == nil {
		p.rollouts.tend(ctx, p.client, step)
	}
	return err
}
