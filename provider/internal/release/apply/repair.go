package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// repair patches edited objects, at the drifted fields alone.
func (a *Applier) repair(ctx context.Context, steps []plan.Step) error {
	return kube.Each(ctx, steps, func(_ int, step plan.Step) error {
		if err := a.retry(ctx, step.Key(), func(bool) error { return a.patchDrift(ctx, step) }); err != nil {
			return fmt.Errorf("repairing %s: %w", step.Key(), err)
		}
		return nil
	})
}

func (a *Applier) patchDrift(ctx context.Context, step plan.Step) error {
	now, err := a.read(ctx, step.Declared, true)
	if step = step.Replan(now); err != nil || step.Action != plan.Update {
		return err
	}
	stored, err := a.write(ctx, step, true)
	a.noteDropped(outcome{step, stored})
	return err
}

// noteDropped remembers where a write has left an object unlike its manifest, since no repair could do better.
func (a *Applier) noteDropped(done outcome) {
	if done.stored == nil || done.step.Action == plan.None || done.step.Action == plan.Keep {
		return
	}
	paths, id := done.step.Unkept(done.stored), done.step.Key().ID()
	a.mu.Lock()
	defer a.mu.Unlock()
	if slices.Equal(paths, a.Dropped[id]) {
		return
	}
	// Steps that are being planned again still read the old map.
	a.Dropped = maps.Collect(maps.All(a.Dropped))
	if a.Dropped[id] = paths; len(paths) == 0 {
		delete(a.Dropped, id)
	}
}
