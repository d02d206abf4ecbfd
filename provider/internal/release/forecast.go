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
	// UnknownAPIs says that the chart may bring CRDs beyond those listed.
	UnknownAPIs bool
	// Snapshot holds the objects, for the previews of dependents. It is nil if the chart was not rendered.
	Snapshot model.Snapshot
	// Unknown holds the fields of the Snapshot that are placeholders.
	Unknown diff.Fields
	// Input and Options are what the chart was rendered with. Options has no model if it was not.
	Input   draft.Input
	Options draft.Options
	// Drops are the kinds whose CRDs the update deletes.
	Drops []schema.GroupKind
}

func forecast(ctx context.Context, p Prepared) *Forecast {
	s := p.Spec
	d := p.Draft
	if d != nil && d.Record == nil {
		return unrenderedForecast(p)
	}
	f := &Forecast{State: *p.StateAfter(ctx), Input: s.Render, UnknownAPIs: s.Render.Declared.Unknown, UnknownObjects: s.Render.Declared.Unknown}
	f.Exports = unchangedExports(ctx, p, f.State)
	if p.Action == Keep {
		f.UnknownAddresses = len(f.LoadBalancers) > 0
		return f
	}
	f.Options = d.Options
	f.Snapshot = d.Snapshot(ctx)
	f.Unknown = d.Unknown
	f.LoadBalancers = nil
	f.UnknownAPIs = f.UnknownAPIs || s.Render.Values.UnknownLayer
	f.UnknownNotes = !d.SteadyNotes(ctx)
	f.UnknownAddresses = len(live.LoadBalancers(p.Record.Objects)) > 0
	switch {
	case d.HasUnknowns():
		f.CRDs, f.APIs = d.Provides()
		f.UnknownRevision = s.Prior != nil
		f.UnknownObjects = true
		f.UnknownAddresses = true
	case p.Readable:
		for _, crd := range object.OfKind(plan.Objects(plan.With(p.Change.Removals(), plan.Delete)), object.CRD) {
			f.Drops = append(f.Drops, object.DefinedKind(crd))
		}
	}
	return f
}

// unrenderedForecast is for a chart that doesn't render until its unknown inputs are known. Its CRDs are taken to stay.
func unrenderedForecast(p Prepared) *Forecast {
	s := p.Spec
	f := &Forecast{
		State: s.Before(), Input: s.Render,
		UnknownRevision: s.Prior != nil, UnknownObjects: true, UnknownNotes: true, UnknownAddresses: true, UnknownAPIs: true,
	}
	chart := s.Render.Chart
	f.Status = Status{
		Name: s.Release.Name, Namespace: s.Release.Namespace, Revision: p.Revision, Status: storage.Deployed,
		Chart: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion,
	}
	f.Cluster = p.Identity
	f.Exports = nil
	if s.Prior == nil {
		f.CRDs, f.APIs = p.Draft.Provides()
	}
	return f
}
