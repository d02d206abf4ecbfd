package deploy

import (
	"context"
	"errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// Uninstall removes a release that was prepared for that, and succeeds only once its objects are gone.
func Uninstall(ctx context.Context, p *release.Prepared) error {
	if p.NotOurs {
		return nil
	}
	s := p.Spec
	records, err := storeOf(p)
	if err != nil {
		return err
	}
	if len(p.History) == 0 {
		// The records may have gone without the objects: by hand, or with their namespace.
		work := s.Bounded(ctx)
		if err := (removal{spec: s, records: records, change: p.Change}).run(work, ctx); err != nil {
			return release.WithCause(work, err)
		}
		return records.ClearLock(ctx, s.Owner.Name)
	}

	locked, unlock, err := lock(ctx, s, records)
	if err != nil {
		return err
	}
	defer unlock()
	work := s.Bounded(locked)
	history, err := awaitOtherTools(work, records.Reader, s.Waits.Timeout)
	if err == nil && len(history) > 0 && !history.Same(p.History) {
		p, err = release.Prepare(work, underLock(s, records))
	}
	isGone := len(history) == 0 || p.Record == nil
	if err != nil || isGone {
		return release.WithCause(work, err)
	}
	err = records.Label(work, p.Record, destroyLabels(p.Change, p.History.Latest()))
	if err == nil {
		err = removal{spec: s, records: records, change: p.Change, latest: p.Record, history: p.History, unlock: unlock}.run(work, locked)
	}
	if err != nil {
		return release.WithCause(work, err)
	}
	log.Status(ctx, "uninstalled")
	return nil
}

// destroyLabels returns the changes that start the count of a new destroy's hooks, if it is new and has any.
func destroyLabels(c plan.Change, latest storage.Head) storage.Labels {
	attempt := c.Request.Progress.Attempt
	if len(c.Pre.Steps)+len(c.Post.Steps) == 0 || attempt == latest.Labels[storage.DestroyLabel] {
		return nil
	}
	return storage.NewDestroy(attempt)
}

// removal deletes a release's objects, and then its records.
type removal struct {
	spec    release.Spec
	records store.Store
	change  plan.Change
	// latest is the record that counts the hooks. It and history are nil if the records are gone.
	latest  *storage.Record
	history storage.History
	// unlock, if set, is called early if the lock's own namespace has to go.
	unlock func()
}

// run works until ctx ends. A failure is recorded unless locked says that the lock was lost.
func (r removal) run(ctx, locked context.Context) error {
	applier := newApplier(r.spec, r.records, r.latest)
	if err := applier.Run(ctx, r.change); err != nil {
		return errors.Join(err, r.markUninstalling(locked))
	}
	if len(r.change.DeleteNamespace) > 0 {
		// The records go with their namespace, so they are there for a retry until its deletion is under way.
		if r.unlock != nil {
			r.unlock()
		}
		if err := applier.Remove(ctx, r.change.DeleteNamespace); err != nil {
			return err
		}
	}
	return r.records.Delete(ctx, r.history)
}

// markUninstalling keeps a revision from passing for deployed once some of its objects have gone.
func (r removal) markUninstalling(locked context.Context) error {
	isDeployed := r.latest != nil && r.latest.Status() == storage.Deployed
	if !isDeployed || r.latest.Labels()[storage.RemovingLabel] == "" {
		return nil
	}
	return saveAfterFailure(locked, r.records, r.latest, storage.Uninstalling, "Deletion failed; some objects remain")
}
