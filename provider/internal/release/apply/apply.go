// Package apply carries out the steps of a Change. It decides nothing: for an object that has changed since the plan,
// it has the step planned again.
package apply

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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

// Applier acts for one release. It knows the order of a Change's parts, and has a smaller type for each sort of work.
type Applier struct {
	Cluster  *kube.Client
	Writer   *write.Client
	Waits    ready.Policy
	Heirs    Heirs
	Progress Progress
	// ServerSide says that the Helm 4 CLI would go on from this revision with server-side apply.
	ServerSide bool
	Result

	jobs     trails
	crds     newCRDs
	leaving  leavingPods
	rollouts rollouts
}

func (a *Applier) client() client {
	return client{cluster: a.Cluster, writer: a.Writer, waits: a.Waits, leaving: &a.leaving}
}

func (a *Applier) putter() putter {
	c := a.client()
	c.replaces = true
	return putter{client: c, result: &a.Result, rollouts: &a.rollouts}
}

func (a *Applier) remover() remover { return remover{client: a.client(), heirs: a.Heirs} }

func (a *Applier) waiter() waiter { return waiter{client: a.client(), jobs: &a.jobs, crds: &a.crds} }

func (a *Applier) hooks() hookRunner {
	return hookRunner{putter: a.putter(), remover: a.remover(), waiter: a.waiter(), progress: a.Progress}
}

// CreateNamespace makes the release's namespace.
func (a *Applier) CreateNamespace(ctx context.Context, steps []plan.Step) error {
	for _, step := range plan.With(steps, plan.Create) {
		_, err := a.putter().put(ctx, putting{doing: "creating", step: step, live: step.Live})
		// Credentials that can't see it may still create it. If not, any later write shows whether it exists.
		mayExist := step.Live.Unread != nil && apierrors.IsForbidden(err)
		if err != nil && !mayExist {
			return err
		}
	}
	return nil
}

// Run carries out a Change, but for its steps about the release's own namespace, which can't be taken under the lock.
func (a *Applier) Run(ctx context.Context, c plan.Change) error {
	ctx, stopTrails := context.WithCancel(ctx)
	defer stopTrails()
	a.leaving.progress = a.Progress
	a.leaving.notes = a.Progress.Leaving()
	for _, phase := range []func(context.Context, plan.Change) error{a.start, a.write, a.prune, a.finish} {
		if err := phase(ctx, c); err != nil {
			return a.rollouts.end(ctx, err)
		}
	}
	return a.rollouts.end(ctx, nil)
}

// start does all that comes before the manifest: crds/ and the pre hooks.
func (a *Applier) start(ctx context.Context, c plan.Change) error {
	if err := writeFolder(ctx, a.putter(), a.waiter(), c); err != nil {
		return err
	}
	if err := a.putter().restore(ctx, c.Restores); err != nil {
		return err
	}
	if err := a.hooks().run(ctx, c.Pre); err != nil {
		return err
	}
	if c.Request.Operation == plan.Uninstall && !c.Request.Progress.Removing {
		return a.Progress.Removing(ctx)
	}
	return nil
}

// write creates and updates the objects of the manifest.
func (a *Applier) write(ctx context.Context, c plan.Change) error {
	if err := detach(ctx, a.client(), plan.Detachments(plan.With(c.Adoptions(), plan.Update))); err != nil {
		return err
	}
	if err := kube.Each(ctx, c.Writes, func(_ int, step plan.Step) error { return relabel(ctx, a.client(), step.Object, step.Orphaned) }); err != nil {
		return err
	}
	// Drift is put right first, since a recreated object may depend on that.
	if err := a.putter().repair(ctx, plan.Where(c.Writes, isRepair)); err != nil {
		return err
	}
	err := a.writeManifest(ctx, c.Request, slices.DeleteFunc(slices.Clone(c.Writes), isRepair))
	err = withHookStillToRun(err, c.Post)
	if err == nil {
		err = remount(ctx, a.client(), c.Remounts())
	}
	// Someone may take up a failed revision with the Helm CLI too.
	if a.ServerSide && ctx.Err() == nil {
		markApplied(ctx, a.client(), c.Writes)
	}
	return err
}

// prune deletes what leaves the release, and waits until what stays is ready. What the old pods use goes after that wait.
func (a *Applier) prune(ctx context.Context, c plan.Change) error {
	if err := a.Remove(ctx, c.Deletes); err != nil {
		return err
	}
	if _, err := a.keepDetached(ctx, c, slices.Concat(c.Writes, c.Deletes)); err != nil {
		return err
	}
	if err := a.Await(ctx, plan.Objects(c.Writes)); err != nil {
		return withHookStillToRun(err, c.Post)
	}
	if err := awaitOldPods(ctx, a.client(), c.Outgoing); err != nil {
		return err
	}
	return a.Remove(ctx, c.Outgoing.Deletes)
}

// finish runs the post hooks and the tests, and then the deletions that wait for all else to succeed.
func (a *Applier) finish(ctx context.Context, c plan.Change) error {
	if err := a.hooks().run(ctx, c.Post); err != nil {
		return err
	}
	if err := a.hooks().run(ctx, c.Tests); err != nil {
		return err
	}
	if err := a.Remove(ctx, c.LastDeletes); err != nil {
		return err
	}
	remade, err := a.keepDetached(ctx, c, c.Steps())
	if err != nil || len(remade) == 0 {
		return err
	}
	return a.Await(ctx, plan.Objects(remade))
}

// keepDetached follows steps that have deleted owners. A controller may have owned a detached object again just before
// that, so the object is detached once more, or made again if the garbage collector was quicker.
func (a *Applier) keepDetached(ctx context.Context, c plan.Change, done []plan.Step) (remade []plan.Step, err error) {
	detachments := plan.Detachments(done)
	if len(detachments) == 0 {
		return nil, nil
	}
	if err := detach(ctx, a.client(), detachments); err != nil {
		return nil, err
	}
	if remade, err = findCollected(ctx, a.client(), c.Writes, detachments); err != nil {
		return nil, err
	}
	return remade, a.writeManifest(ctx, c.Request, remade)
}

// Remove carries out the steps for objects that leave the release, and returns once they are gone.
func (a *Applier) Remove(ctx context.Context, steps []plan.Step) error {
	return a.remover().remove(ctx, steps)
}

// Await waits until the objects are ready.
func (a *Applier) Await(ctx context.Context, objects []object.Object) error {
	return a.waiter().awaitReady(ctx, objects)
}
