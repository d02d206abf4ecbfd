package release

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Forecast is the state that an update will leave, as far as a preview can tell. It lacks the exports that may change.
type Forecast struct {
	State
	// The parts of State that may turn out otherwise.
	UnknownRevision, UnknownObjects, UnknownNotes, UnknownAddresses bool
	// Incomplete says that the chart may bring CRDs beyond those listed.
	Incomplete bool
	// Snapshot holds the objects, for the previews of dependents. It is nil if the chart was not rendered.
	Snapshot model.Snapshot
	// Unknown holds the fields of the Snapshot that stand in for unknown values.
	Unknown diff.Fields
	// Moment is when the chart was rendered. It has no model if it was not.
	Moment draft.Options
	// Output sums up what the templates wrote.
	Output string
	// Drops are the kinds whose CRDs the update deletes.
	Drops []schema.GroupKind
}

func (t *Task) forecast(ctx context.Context, want *Want, p *Proposal) *Forecast {
	d := p.Draft
	if d != nil && d.Record == nil {
		return t.unrenderedForecast(want, p)
	}
	f := &Forecast{State: *t.StateAfter(ctx, want, p)}
	f.Exports = t.foreseeExports(ctx, want, p, &f.State)
	f.Incomplete = want.Draft.Declared.Unknown
	f.UnknownObjects = f.Incomplete
	if d == nil || p.Action == Keep {
		f.UnknownAddresses = len(f.LoadBalancers) > 0
		return f
	}
	unknowns := d.HasUnknowns()
	if unknowns {
		f.CRDs, f.APIs = d.Provides()
	}
	f.Moment, f.Output = d.Options, d.Output
	f.Snapshot, f.Unknown = d.Snapshot(ctx), d.Unknown
	f.Incomplete = f.Incomplete || want.Draft.Values.UnknownLayer
	f.LoadBalancers = nil
	f.UnknownRevision = unknowns && t.Prior != nil
	f.UnknownObjects = f.UnknownObjects || unknowns
	f.UnknownNotes = !d.SteadyNotes(ctx)
	f.UnknownAddresses = unknowns || len(live.LoadBalancers(p.Record.Objects)) > 0
	if !unknowns && p.readable {
		for _, crd := range object.OfKind(plan.Objects(plan.With(p.Change.Removals(), plan.Delete)), object.CRD) {
			f.Drops = append(f.Drops, object.DefinedKind(crd))
		}
	}
	return f
}

func (t *Task) unrenderedForecast(want *Want, p *Proposal) *Forecast {
	f := &Forecast{State: t.Before(), UnknownRevision: t.Prior != nil, UnknownObjects: true, UnknownNotes: true, UnknownAddresses: true, Incomplete: true}
	chart := want.Draft.Chart
	f.Status = Status{
		Name: t.Release.Name, Namespace: t.Release.Namespace, Revision: p.Revision, Status: storage.Deployed,
		Chart: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion,
	}
	f.Cluster = p.Cluster
	f.Exports = nil
	if t.Prior == nil {
		f.CRDs, f.APIs = p.Draft.Provides()
	}
	return f
}
