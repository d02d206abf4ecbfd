package release

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// requireHome refuses records that another tool keeps in this namespace for a release in another, as Flux does.
// A revision made here would be a second copy of that release, and would orphan the first.
func (t *Task) requireHome(ctx context.Context, history storage.History) error {
	latest := history.Alive().Latest()
	if latest.Revision == 0 || latest.Ours() || latest.Release != t.Release {
		return nil
	}
	record, err := t.Records().Open(ctx, latest.Revision)
	if err != nil || record.Namespace() == "" || record.Namespace() == t.Release.Namespace {
		return err
	}
	home := object.Release{Namespace: record.Namespace(), Name: t.Release.Name}
	if restored, err := t.isRestoredCopy(ctx, record, home); restored || err != nil {
		return err
	}
	return fmt.Errorf("release %s is deployed in namespace %s, and only its records are in %s: set `namespace` to %s and takeOwnership to upgrade it in place",
		t.Release.Name, home.Namespace, t.Release.Namespace, home.Namespace)
}

// isRestoredCopy reports a record that was copied here from its home together with its objects.
func (t *Task) isRestoredCopy(ctx context.Context, record *storage.Record, home object.Release) (bool, error) {
	var copies []object.Object
	declared := object.Index(record.Objects)
	for key := range declared {
		here := key
		if here.Namespace = t.Release.Namespace; key.Namespace == home.Namespace && declared[here].Unstructured == nil {
			copies = append(copies, here.Stub())
		}
	}
	found, err := live.Heads(ctx, t.Cluster, copies)
	return slices.ContainsFunc(slices.Collect(maps.Values(found)), func(entry plan.Live) bool {
		if entry.Object == nil {
			return false
		}
		owner, _ := object.OwnerOf(entry.Object)
		return owner == home
	}), err
}

// historyElsewhere returns the records in effect that another tool keeps for this release in another namespace.
// It is empty if there are none, or if the credentials may not look.
func (t *Task) historyElsewhere(ctx context.Context) (found storage.History, err error) {
	everywhere := t.Records()
	everywhere.Release.Namespace = ""
	heads, err := everywhere.History(ctx)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	histories := map[object.Release]storage.History{}
	for _, head := range heads {
		histories[head.Release] = append(histories[head.Release], head)
	}
	for _, history := range histories {
		latest := history.Alive().Latest()
		if latest.Revision == 0 || latest.Ours() || latest.Created.Before(found.Latest().Created) {
			continue
		}
		// A damaged record is most likely that of a namesake, and no reason to fail.
		record, unread := t.Records().Beside(latest).Load(ctx, latest.Revision)
		if unread == nil && record.Namespace() == t.Release.Namespace {
			found = history.InEffect()
		}
	}
	return found, err
}
