package deploy

import (
	"context"
	"strconv"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// newApplier keeps count of its progress on record, which is nil for a release that has none.
func newApplier(s release.Spec, records store.Store, record *storage.Record) *apply.Applier {
	return &apply.Applier{
		Cluster: records.Cluster, Writer: records.Writer, Waits: s.Waits, Heirs: heirs{s.Peers, s.Release}, Progress: progress{records, record},
		ServerSide: record != nil && record.ServerSide(),
	}
}

// heirs implements apply.Heirs.
type heirs struct {
	peers   release.Peers
	release object.Release
}

func (h heirs) Heir(key object.Key) (object.Release, bool) { return h.peers.Heir(key, h.release) }

// progress implements apply.Progress in the labels of a record.
type progress struct {
	store  store.Store
	record *storage.Record
}

func (p progress) HookRan(run plan.HookRun, hook object.Hook, started time.Time, succeeded bool) {
	if p.record != nil && p.record.Revision() == run.Revision {
		p.record.HookRan(hook, started, succeeded)
	}
}

func (p progress) HooksFinished(ctx context.Context, event string, count int) error {
	return p.store.Label(ctx, p.record, storage.Ran(event, count))
}

func (p progress) Removing(ctx context.Context) error {
	if p.record == nil {
		return nil
	}
	return p.store.Label(ctx, p.record, storage.Labels{storage.RemovingLabel: strconv.Itoa(p.record.Revision())})
}

func (p progress) Leaving() plan.Leaving {
	if p.record == nil {
		return plan.Leaving{}
	}
	return p.record.Labels().Leaving()
}

func (p progress) SetLeaving(ctx context.Context, leaving plan.Leaving) error {
	if p.record == nil {
		return nil
	}
	return p.store.Label(ctx, p.record, p.record.Labels().ChangesTo(leaving))
}
