package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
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
	stored, err := a.write(ctx, step, true)
	a.noteDropped(outcome{step, stored})
	return err
}

// noteDropped remembers where a write has left an object unlike its manifest, since no repair could do better.
func (a *Applier) noteDropped(done outcome) {
	if done.stored == nil || done.step.Action == change.None || done.step.Action == change.Keep {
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
