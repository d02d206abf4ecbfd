package deploy

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Guard may refuse the plan of an uninstall, before anything is written.
type Guard interface {
	Allows(context.Context, plan.Change) error
}

// Uninstall removes the release, and succeeds only once its objects are gone.
func Uninstall(ctx context.Context, task *release.Task, guard Guard) error {
	o, err := newOperation(task)
	if err != nil {
		return err
	}
	history, err := o.History(ctx)
	if err != nil {
		return err
	}
	if _, err := o.Identify(ctx, history.Marks(), true); err != nil {
		return err
	}
	if o.isNotOurs(ctx, history) {
		return nil
	}
	planning, cancel := o.bounded(ctx)
	defer cancel()
	u, err := o.planUninstall(planning, history, guard)
	if err != nil {
		return causeOf(planning, err)
	}
	if len(history) == 0 {
		// The records may have gone without the objects: by hand, or with their namespace.
		if err := o.remove(planning, ctx, u.change, nil, nil, func() {}); err != nil {
			return causeOf(planning, err)
		}
		return o.store().ClearLock(ctx, o.Owner.Name)
	}

	locked, unlock, err := o.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	work, stop := o.bounded(locked)
	defer stop()
	now, err := o.quiet(work)
	if err != nil || len(now) == 0 || o.isNotOurs(ctx, now) {
		return causeOf(work, err)
	}
	if !now.Same(history) {
		u, err = o.planUninstall(work, now, guard)
	}
	if err == nil {
		err = o.store().Label(work, u.latest, u.labels)
	}
	if err == nil {
		err = o.remove(work, locked, u.change, u.latest, now, unlock)
	}
	if err != nil {
		return causeOf(work, err)
	}
	log.Status(ctx, "uninstalled")
	return nil
}

func (o *operation) isNotOurs(ctx context.Context, history storage.History) bool {
	if len(history.Alive()) > 0 && !o.Holds(history) {
		o.SayNotOurs(ctx)
	}
	return len(history) > 0 && !o.Holds(history)
}

type uninstall struct {
	change plan.Change
	// latest is the record that counts the hooks, once it has these labels.
	latest *storage.Record
	labels storage.Labels
}

func (o *operation) planUninstall(ctx context.Context, history storage.History, guard Guard) (u uninstall, err error) {
	if _, err := o.Cluster.Rediscover(ctx); err != nil {
		return u, err
	}
	records, err := o.Open(ctx, history)
	if err != nil {
		return u, err
	}
	var progress plan.Progress
	if len(records) > 0 {
		u.latest = records[len(records)-1]
		progress, u.labels = destroyProgress(history.Latest(), o.Before().LastApplied.UnixNano(), time.Now())
	}
	if u.change, err = o.PlanUninstall(ctx, records, progress); err != nil {
		return u, err
	}
	if len(u.change.Pre.Steps)+len(u.change.Post.Steps) == 0 {
		u.labels = nil
	}
	if err := u.change.Err(); err != nil {
		return u, err
	}
	if err := guard.Allows(ctx, u.change); err != nil {
		return u, err
	}
	if len(records) == 0 || len(plan.With(u.change.DeleteNamespace, plan.Delete)) > 0 {
		return u, o.RequireRights(ctx, check.Release{Change: u.change})
	}
	return u, o.RequireRights(ctx, check.Release{Change: u.change, RecordVerbs: []string{"delete"}})
}

// A backup that a destroy made longer ago than this is too old to go on from.
const destroyLifetime = time.Hour

// destroyProgress goes on with the destroy that a record names, unless the release may have been in use since.
// Otherwise it starts one, and returns the labels that say so.
func destroyProgress(latest storage.Head, updated int64, now time.Time) (plan.Progress, storage.Labels) {
	progress := plan.Progress{Revision: latest.Revision, Attempt: latest.Labels[storage.DestroyLabel], Removing: latest.Removing()}
	occasion := fmt.Sprintf("%d.%d.", latest.Revision, updated)
	text, same := strings.CutPrefix(progress.Attempt, occasion)
	began, _ := strconv.ParseInt(text, 10, 64)
	if progress.Removing || same && now.Sub(time.UnixMilli(began)) < destroyLifetime {
		progress.Pre = latest.Labels.Ran("pre-delete")
		progress.Post = latest.Labels.Ran("post-delete")
		return progress, nil
	}
	progress.Attempt = occasion + strconv.FormatInt(now.UnixMilli(), 10)
	return progress, storage.NewDestroy(progress.Attempt)
}

// remove carries out an uninstall under the lock. unlock is called early if the lock's own namespace has to go.
func (o *operation) remove(ctx, locked context.Context, c plan.Change, latest *storage.Record, history storage.History, unlock func()) error {
	applier := o.applier(latest)
	if err := applier.Run(ctx, c); err != nil {
		return errors.Join(err, o.markUninstalling(locked, latest))
	}
	if len(c.DeleteNamespace) > 0 {
		// The records go with their namespace, so they are there for a retry until its deletion is under way.
		unlock()
		if err := applier.Remove(ctx, c.DeleteNamespace); err != nil {
			return err
		}
	}
	return o.store().Delete(ctx, history)
}

func (o *operation) markUninstalling(locked context.Context, latest *storage.Record) error {
	ctx, cancel := afterwards(locked)
	defer cancel()
	if ctx.Err() != nil || latest == nil || latest.Status() != storage.Deployed || latest.Labels()[storage.RemovingLabel] == "" {
		return nil
	}
	latest.SetStatus(storage.Uninstalling, "Deletion failed; some objects remain")
	return o.store().Save(ctx, latest)
}
