package release

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
)

// ExportReader reads the exports of the release that a state describes.
func ExportReader(s Spec, state State) export.Reader {
	return export.Reader{Cluster: s.Cluster.Client, Release: s.Release, Masked: state.Masked}
}

// StaleExports reads some of the prior state's exports again, and names those that no longer hold.
func StaleExports(ctx context.Context, s Spec, values map[string]export.Value) []string {
	return ExportReader(s, *s.Prior).Stale(ctx, values, s.Exports, s.Mode == Preview)
}

// presentExports returns the values that the exports have now, or offline those that the state has.
func presentExports(ctx context.Context, s Spec, state State) map[string]export.Value {
	known := export.Current(state.Exports, s.Exports)
	if s.offline() {
		return known
	}
	return ExportReader(s, state).Present(ctx, s.Exports, known)
}

// unchangedExports returns the values of the exports that the update can't change.
func unchangedExports(ctx context.Context, p Prepared, after State) map[string]export.Value {
	s := p.Spec
	if len(s.Exports) == 0 || s.Prior == nil {
		return nil
	}
	update := effectOnExports(p)
	values := presentExports(ctx, s, after)
	maps.DeleteFunc(values, func(name string, now export.Value) bool { return !update.Spares(s.Exports[name], now) })
	return values
}

func effectOnExports(p Prepared) export.Update {
	prior := p.Spec.Prior
	u := export.Update{Changed: map[object.Key]bool{}, Upstream: dependency.UpstreamOf(p.Spec.Dependencies.Links)}
	if p.Draft != nil {
		u.Unknown = p.Draft.Unknown
	}
	if p.Record != nil {
		u.Declared = object.Index(p.Record.Objects)
	}
	// Without the records there is no telling what a repair writes.
	u.RunsHooks = p.Action == Keep && !p.Readable && len(prior.Drift) > 0
	settled := p.Action != Keep && prior.isSettled()
	isSame := func(step plan.Step) bool {
		return settled && step.Action == plan.Update && prior.Objects[step.Key().ID()] == object.Digest(step.Declared.Object)
	}
	for _, step := range plan.With(p.Change.Steps(), plan.Create, plan.Update, plan.Recreate, plan.Delete) {
		switch {
		case plan.IsHook(step.Object) && (object.Hook{Object: step.Object}).Runs():
			u.RunsHooks = true
		case !isSame(step):
			u.Changed[step.Key()] = true
		}
	}
	return u
}

// warnOfExports names the exports whose kind nothing is known to bring, since a misspelt one costs a whole timeout.
func warnOfExports(ctx context.Context, s Spec, d *draft.Draft) {
	rendered := d != nil && d.Record != nil
	if !rendered || s.offline() || len(s.Exports) == 0 {
		return
	}
	apis := d.Model().APIs
	for _, name := range slices.Sorted(maps.Keys(s.Exports)) {
		query := s.Exports[name]
		if _, served, err := query.Locate(apis, s.Release.Namespace); err != nil {
			log.Warn(ctx, "the export %s will fail: %v", name, err)
		} else if !served && query.Kind != "" {
			log.Warn(ctx, "the export %s is of the kind %s, which neither the cluster, a dependency nor the chart has. The update waits for it", name, query.Kind)
		}
	}
}
