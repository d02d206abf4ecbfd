package lifecycle

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Uninstall removes the release, and succeeds only once its objects are gone.
func (t *Task) Uninstall(ctx context.Context) error {
	started := time.Now()
	history, err := t.history(ctx)
	if err != nil {
		return err
	}
	if _, err := t.identify(ctx, history.Marks(), true); err != nil {
		return err
	}
	if len(history) == 0 {
		// The records may have gone without the objects: by hand, or with their namespace.
		work, cancel := t.bounded(ctx, started)
		defer cancel()
		if err := t.applier().Remove(work, stubs(slices.Sorted(maps.Keys(t.Prior.Objects)))); err != nil {
			return causeOf(work, err)
		}
		return t.store().ClearLock(ctx, t.Owner.Name)
	}
	if t.notOurs(ctx, history) {
		return nil
	}
	locked, unlock, err := t.store().Lock(ctx, t.Owner.Name, t.patience())
	if err != nil {
		return err
	}
	defer unlock()
	work, cancel := t.bounded(locked, started)
	defer cancel()
	if history, err = t.quiet(work); err != nil || t.notOurs(ctx, history) {
		return causeOf(work, err)
	}
	if _, err := t.Cluster.Rediscover(work); err != nil {
		return causeOf(work, err)
	}
	if err := t.remove(work, locked, history, t.Prior, unlock); err != nil {
		return causeOf(work, err)
	}
	report.Status(ctx, "uninstalled")
	return nil
}

func (t *Task) notOurs(ctx context.Context, history release.History) bool {
	if len(history.Alive()) > 0 && !t.holds(history) {
		report.Info(ctx, "leaving release %s, which this resource no longer owns", t.Release)
	}
	return !t.holds(history)
}

// remove uninstalls under the lock. unlock is called early if the lock's own namespace has to go.
func (t *Task) remove(ctx, locked context.Context, history release.History, state *State, unlock func()) error {
	records, err := t.open(ctx, history.InEffect())
	if err != nil {
		return err
	}
	applier, latest := t.applier(), records[len(records)-1]
	// A pre-delete hook may need the release's objects, so it can't run once their removal has begun.
	if !history.Latest().Removing() {
		if err := t.runHooks(ctx, applier, latest, "pre-delete"); err != nil {
			return err
		}
		if err := t.store().Label(ctx, latest, release.Labels{release.RemovingLabel: strconv.Itoa(latest.Revision())}); err != nil {
			return err
		}
	}
	var home, namespaces, rest []object.Object
	for _, o := range objectsOf(records) {
		switch {
		case o.Key() == applier.Home():
			home = append(home, o)
		case o.Kind() == object.Namespace:
			namespaces = append(namespaces, o)
		default:
			rest = append(rest, o)
		}
	}
	if err := t.clear(ctx, applier, records, rest, namespaces, state); err != nil {
		final, cancel := afterwards(locked)
		defer cancel()
		if final.Err() != nil || latest.Status() != release.Deployed {
			return err
		}
		latest.SetStatus(release.Uninstalling, "Deletion failed; some objects remain")
		return errors.Join(err, t.store().Save(final, latest))
	}
	if len(home) > 0 {
		// The records go with their namespace, so they are there for a retry until its deletion is under way.
		unlock()
		if err := applier.Remove(ctx, home); err != nil {
			return err
		}
	}
	return t.store().Delete(ctx, history)
}

func (t *Task) clear(ctx context.Context, applier *apply.Applier, records []*release.Record, objects, namespaces []object.Object, state *State) error {
	leftovers, err := applier.Leftovers(ctx, hooksOf(records))
	if err != nil {
		return err
	}
	early := slices.DeleteFunc(slices.Clone(leftovers), func(o object.Object) bool { return !apply.InTheWay(o) })
	if err := applier.Remove(ctx, slices.Concat(early, objects)); err != nil {
		return err
	}
	if err := t.runHooks(ctx, applier, records[len(records)-1], "post-delete"); err != nil {
		return err
	}
	if err := applier.Remove(ctx, slices.DeleteFunc(leftovers, apply.InTheWay)); err != nil {
		return err
	}
	if err := applier.RemoveFolder(ctx, stubs(state.Folder)); err != nil {
		return err
	}
	return applier.Remove(ctx, namespaces)
}
