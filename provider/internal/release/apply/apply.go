// Package apply carries out the steps of a Change. It decides nothing: for an object that has changed since the plan,
// it has the step planned again.
package apply

import (
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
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
	// ServerSide says that the Helm 4 CLI would go on from this revision with server-side apply.
	ServerSide bool

	mu sync.Mutex
	// Dropped holds, by object ID, the fields that the server didn't keep as they were written. They are never drift.
	Dropped map[string][]string
	// Adopted holds the objects that turned out to be someone else's when their turn came.
	Adopted []object.Key
	trails  map[object.Key]*ready.Trail
	// unestablished holds the CRDs that were written, and that the server has put off until something else has happened.
	unestablished []object.Object
	// onProbation holds the new kinds whose instances are quicker to create after probationEnds.
	onProbation   []schema.GroupKind
	probationEnds time.Time
}

func (a *Applier) wait(stage, goal string) ready.Wait {
	return ready.Wait{Cluster: a.Cluster, Stage: stage, Goal: goal, Timeout: a.Waits.Timeout}
}

// Run carries out a Change, but for its steps about the release's own namespace, which can't be taken under the lock.
func (a *Applier) Run(ctx context.Context, c plan.Change) error {
	ctx, stopTrails := context.WithCancel(ctx)
	defer stopTrails()
	if err := a.writeFolder(ctx, c); err != nil {
		return err
	}
	if err := a.restore(ctx, c.Restores); err != nil {
		return err
	}
	if err := a.runHooks(ctx, c.Pre); err != nil {
		return err
	}
	if c.Request.Operation == plan.Uninstall && !c.Request.Progress.Removing {
		if err := a.Progress.Removing(ctx); err != nil {
			return err
		}
	}
	if err := a.detach(ctx, plan.Detachments(plan.With(c.Adoptions(), plan.Update))); err != nil {
		return err
	}
	if err := kube.Each(ctx, c.Writes, func(_ int, step plan.Step) error { return a.relabel(ctx, step.Object, step.Orphaned) }); err != nil {
		return err
	}
	// Edits go first, since a recreated object may need one of them put right.
	edited := func(step plan.Step) bool { return len(step.Paths) > 0 }
	if err := a.repair(ctx, plan.Where(c.Writes, edited)); err != nil {
		return err
	}
	err := withHookStillToRun(a.writeManifest(ctx, c, slices.DeleteFunc(slices.Clone(c.Writes), edited)), c.Post)
	for _, step := range c.Remounts() {
		if err == nil {
			err = a.remount(ctx, step)
		}
	}
	// Someone may take up a failed revision with the Helm CLI too.
	a.markApplied(ctx, c.Writes)
	if err != nil {
		return err
	}
	if err := a.Remove(ctx, c.Deletes); err != nil {
		return err
	}
	if _, err := a.mend(ctx, c, slices.Concat(c.Writes, c.Deletes)); err != nil {
		return err
	}
	if err := a.Await(ctx, plan.Objects(c.Writes)); err != nil {
		return withHookStillToRun(err, c.Post)
	}
	if err := a.runHooks(ctx, c.Post); err != nil {
		return err
	}
	if err := a.runHooks(ctx, c.Tests); err != nil {
		return err
	}
	if err := a.Remove(ctx, c.LastDeletes); err != nil {
		return err
	}
	remade, err := a.mend(ctx, c, c.Steps())
	if err != nil || len(remade) == 0 {
		return err
	}
	return a.Await(ctx, plan.Objects(remade))
}

// restore makes objects again, in no order.
func (a *Applier) restore(ctx context.Context, steps []plan.Step) error {
	return kube.Each(ctx, plan.With(steps, plan.Create), func(_ int, step plan.Step) error {
		_, err := a.put(ctx, putting{doing: "restoring", step: step, live: step.Live})
		return err
	})
}

// CreateNamespace makes the release's namespace.
func (a *Applier) CreateNamespace(ctx context.Context, steps []plan.Step) error {
	for _, step := range plan.With(steps, plan.Create) {
		_, err := a.put(ctx, putting{doing: "creating", step: step, live: step.Live})
		// Credentials that can't see it may still create it. If not, any later write shows whether it exists.
		if err != nil && (step.Live.Unread == nil || !apierrors.IsForbidden(err)) {
			return err
		}
	}
	return nil
}

func byKey(steps []plan.Step) map[object.Key]plan.Step {
	index := make(map[object.Key]plan.Step, len(steps))
	for _, step := range steps {
		index[step.Key()] = step
	}
	return index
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
	if err := a.wait("checking readiness", "ready").For(ctx, targets); err != nil {
		return err
	}
	return a.awaitAPIs(ctx, a.unestablished)
}
