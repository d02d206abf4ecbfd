package apply

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// manifestWriter writes the objects of one manifest.
type manifestWriter struct {
	*Applier
	request plan.Request
	steps   map[object.Key]plan.Step
	stages  []order.Stage
	now     live.Objects
	// early holds the objects that were refused ahead of the turn that Helm would have given them.
	early []object.Object
}

// writeManifest writes objects, stage by stage.
func (a *Applier) writeManifest(ctx context.Context, c plan.Change, steps []plan.Step) (err error) {
	w := &manifestWriter{Applier: a, request: c.Request, steps: byKey(steps)}
	objects := plan.Objects(steps)
	if w.stages, err = order.Install(objects, c.Request.Folder.Objects); err != nil {
		return err
	}
	// Hooks may have run for minutes since the plan.
	if w.now, err = live.Heads(ctx, a.Cluster, objects); err != nil {
		return err
	}
	for i, stage := range w.stages {
		restore, err := a.open(ctx, stage, steps, c.Request.Operation == plan.Install)
		if err == nil {
			log.Status(ctx, "applying %s", stage.Name)
			err = w.writeInTurns(ctx, stage.Objects, w.stages[i+1:])
		}
		if err = errors.Join(err, restore()); err != nil {
			return err
		}
		if err := a.established(ctx, stage.Objects); err != nil {
			return err
		}
	}
	return w.writeInTurns(ctx, w.early, nil)
}

func (w *manifestWriter) writeInTurns(ctx context.Context, objects []object.Object, later []order.Stage) error {
	for _, turn := range order.Turns(objects) {
		if err := w.served(ctx, turn); err != nil {
			return err
		}
		if err := kube.Each(ctx, turn, func(_ int, o object.Object) error {
			err := w.writeObject(ctx, w.steps[o.Key()])
			w.mu.Lock()
			defer w.mu.Unlock()
			if kube.Refused(err) && order.IsAhead(o, w.early, later) {
				w.early = append(w.early, o)
				return nil
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// isAwaited reports a Job whose outcome someone will ask for.
func (w *manifestWriter) isAwaited(key object.Key) bool {
	return key.GroupKind == object.Job && !w.Waits.SkipAwait &&
		(w.Waits.Awaits(key) || slices.ContainsFunc(w.stages, func(stage order.Stage) bool { return slices.Contains(stage.Needs, key) }))
}

func (w *manifestWriter) writeObject(ctx context.Context, step plan.Step) error {
	done, err := w.put(ctx, putting{doing: "applying", step: step, live: w.now[step.Key()]})
	if apierrors.IsInvalid(err) && done.step.Action == plan.Update {
		done, err = w.pastFrozenField(ctx, done, err)
	}
	if err == nil && done.step.Action == plan.Keep {
		tell(ctx, done.step)
		return nil
	}
	if err != nil || done.stored == nil {
		return err
	}
	if w.isAwaited(step.Key()) {
		if _, err := w.follow(ctx, done.stored); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if done.step.Adopts {
		w.Adopted = append(w.Adopted, step.Key())
	}
	return nil
}
