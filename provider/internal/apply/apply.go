// Package apply carries out the steps of a Change. It decides nothing: for an object that has changed since the plan,
// it has the step planned again.
package apply

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Heirs tells which objects another release of the same run has asked for.
type Heirs interface {
	Heir(object.Key) (object.Release, bool)
}

// Applier acts for one release.
type Applier struct {
	Cluster  *kube.Client
	Writer   *write.Client
	Waits    ready.Policy
	Heirs    Heirs
	Progress Progress

	mu sync.Mutex
	// Dropped holds, by object ID, the fields that the server didn't keep as they were written. They are never drift.
	Dropped map[string][]string
	// Adopted holds the objects that turned out to be someone else's when their turn came.
	Adopted []object.Key
	trails  map[object.Key]*ready.Trail
}

func (a *Applier) wait(stage, goal string) ready.Wait {
	return ready.Wait{Cluster: a.Cluster, Stage: stage, Goal: goal, Timeout: a.Waits.Timeout}
}

// Run carries out a Change, but for its steps about the release's own namespace, which can't be taken under the lock.
func (a *Applier) Run(ctx context.Context, c change.Change) error {
	ctx, stopTrails := context.WithCancel(ctx)
	defer stopTrails()
	if err := a.writeFolder(ctx, c.Folder); err != nil {
		return err
	}
	if err := a.Write(ctx, "restoring", c.Restores); err != nil {
		return err
	}
	if err := a.runHooks(ctx, c.Pre); err != nil {
		return err
	}
	if c.Request.Operation == change.Uninstall && !c.Request.Progress.Removing {
		if err := a.Progress.Removing(ctx); err != nil {
			return err
		}
	}
	// Edits go first, since a recreated object may need one of them put right.
	edited := func(step change.Step) bool { return len(step.Paths) > 0 }
	if err := a.repair(ctx, change.Where(c.Writes, edited)); err != nil {
		return err
	}
	if err := a.writeManifest(ctx, c, slices.DeleteFunc(slices.Clone(c.Writes), edited)); err != nil {
		return err
	}
	if err := a.Remove(ctx, c.Deletes); err != nil {
		return err
	}
	if err := a.Await(ctx, change.Objects(c.Writes)); err != nil {
		return err
	}
	if err := a.runHooks(ctx, c.Post); err != nil {
		return err
	}
	return a.Remove(ctx, c.LastDeletes)
}

// Write carries out steps that need no order.
func (a *Applier) Write(ctx context.Context, doing string, steps []change.Step) error {
	return kube.Each(ctx, change.With(steps, change.Create), func(_ int, step change.Step) error {
		_, err := a.put(ctx, putting{doing: doing, step: step, live: step.Live, exclusive: true})
		return err
	})
}

func byKey(steps []change.Step) map[object.Key]change.Step {
	index := make(map[object.Key]change.Step, len(steps))
	for _, step := range steps {
		index[step.Key()] = step
	}
	return index
}

// writeManifest writes objects, stage by stage.
func (a *Applier) writeManifest(ctx context.Context, c change.Change, steps []change.Step) error {
	objects, index := change.Objects(steps), byKey(steps)
	stages, err := order.Install(objects, c.Request.Folder.Objects)
	if err != nil {
		return err
	}
	// Hooks may have run for minutes since the plan.
	now, err := live.Heads(ctx, a.Cluster, objects)
	if err != nil {
		return err
	}
	for _, stage := range stages {
		restore, err := a.open(ctx, stage, steps, c.Request.Operation == change.Install)
		if err == nil {
			report.Status(ctx, "applying %s", stage.Name)
			err = kube.Each(ctx, stage.Objects, func(_ int, o object.Object) error {
				return a.writeObject(ctx, index[o.Key()], now[o.Key()], isAwaited(a.Waits, stages, o.Key()))
			})
		}
		if err = errors.Join(err, restore()); err != nil {
			return err
		}
		if err := a.established(ctx, stage.Objects); err != nil {
			return err
		}
	}
	return nil
}

// isAwaited reports a Job whose outcome someone will ask for.
func isAwaited(waits ready.Policy, stages []order.Stage, key object.Key) bool {
	return key.GroupKind == object.Job && !waits.SkipAwait &&
		(waits.Awaits(key) || slices.ContainsFunc(stages, func(stage order.Stage) bool { return slices.Contains(stage.Needs, key) }))
}

func (a *Applier) writeObject(ctx context.Context, step change.Step, now change.Live, awaited bool) error {
	done, err := a.put(ctx, putting{doing: "applying", step: step, live: now})
	if err != nil || done.stored == nil {
		return err
	}
	if awaited {
		if _, err := a.follow(ctx, done.stored); err != nil {
			return err
		}
	}
	paths, _ := drift.Find(step.Declared, done.stored, func(string) bool { return false })
	a.mu.Lock()
	defer a.mu.Unlock()
	if done.step.Adopts {
		a.Adopted = append(a.Adopted, step.Key())
	}
	if a.Dropped == nil {
		a.Dropped = map[string][]string{}
	}
	if len(paths) > 0 {
		a.Dropped[step.Key().ID()] = paths
	}
	return nil
}

// follow starts the trail of a Job or a Pod.
func (a *Applier) follow(ctx context.Context, stored *unstructured.Unstructured) (*ready.Trail, error) {
	api, err := a.Cluster.API(ctx, stored.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	trail := ready.Follow(ctx, a.Cluster, api, stored)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.trails == nil {
		a.trails = map[object.Key]*ready.Trail{}
	}
	a.trails[object.KeyOf(stored)] = trail
	return trail, nil
}

// Await waits until the objects are ready.
func (a *Applier) Await(ctx context.Context, objects []object.Object) error {
	if a.Waits.SkipAwait {
		return nil
	}
	ctx, stopTrails := context.WithCancel(ctx)
	defer stopTrails()
	var targets []ready.Target
	for _, o := range objects {
		target := ready.Target{Key: o.Key(), Version: o.GroupVersionKind().Version, Check: a.Waits.For(ctx, a.Cluster, o.Key()), Trail: a.trails[o.Key()]}
		if target.Check == nil {
			continue
		}
		if o.Kind() == object.Job && target.Trail == nil {
			// Only a repair waits for a Job that it didn't write. If that is gone, the deployed revision saw it through.
			job, err := a.Cluster.Get(ctx, o.Key(), target.Version)
			if err == nil && job == nil {
				continue
			}
			if err == nil {
				target.Trail, err = a.follow(ctx, job)
			}
			if err != nil {
				return err
			}
		}
		targets = append(targets, target)
	}
	return a.wait("checking readiness", "ready").For(ctx, targets)
}
