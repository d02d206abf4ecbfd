package release

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// ExportReader reads the exports of the release that a state describes.
func (t *Task) ExportReader(state *State) export.Reader {
	return export.Reader{Cluster: t.Cluster, Release: t.Release, Masked: state.Masked}
}

// AwaitExports reads the exports of a revision that has just been deployed.
func (t *Task) AwaitExports(ctx context.Context, state *State, record *storage.Record) (map[string]export.Value, error) {
	reader := t.ExportReader(state)
	reader.Declared = object.Index(record.Objects)
	return reader.Await(ctx, t.Exports, t.Waits.Timeout)
}

// presentExports returns the values that exports have now. One that can't be read is taken to be as the state has it.
func (t *Task) presentExports(ctx context.Context, state *State, queries map[string]export.Query) map[string]export.Value {
	values := map[string]export.Value{}
	maps.Copy(values, export.Current(state.Exports, queries))
	if t.Cluster == nil {
		return values
	}
	for name, query := range queries {
		if value, err := t.ExportReader(state).Read(ctx, query); err == nil {
			value.Declared = values[name].Declared && values[name].Text == value.Text
			values[name] = value
		} else if export.IsAbsent(err) {
			delete(values, name)
		}
	}
	return values
}

// foreseeExports returns the values of the exports that the proposal can't change.
func (t *Task) foreseeExports(ctx context.Context, want *Want, p *Proposal, after *State) map[string]export.Value {
	if len(t.Exports) == 0 || t.Prior == nil {
		return nil
	}
	update := t.effectOnExports(p)
	update.Upstream = dependency.UpstreamOf(want.Surroundings.Links)
	values := t.presentExports(ctx, after, t.Exports)
	maps.DeleteFunc(values, func(name string, now export.Value) bool { return !update.Spares(t.Exports[name], now) })
	return values
}

func (t *Task) effectOnExports(p *Proposal) export.Update {
	u := export.Update{Changed: map[object.Key]bool{}}
	if p.Draft != nil {
		u.Unknown = p.Draft.Unknown
	}
	if p.Record != nil {
		u.Declared = object.Index(p.Record.Objects)
	}
	if p.Action == Keep && !p.readable && len(t.Prior.Drift) > 0 {
		// There is no telling what the repair writes.
		u.RunsHooks = true
	}
	settled := p.Action != Keep && t.Prior.isSettled()
	isSame := func(step plan.Step) bool {
		return settled && step.Action == plan.Update && t.Prior.Objects[step.Key().ID()] == object.Digest(step.Declared.Object)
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
func (t *Task) warnOfExports(ctx context.Context, p *Proposal) {
	if len(t.Exports) == 0 || p.Draft == nil || p.Draft.Record == nil || t.Cluster == nil {
		return
	}
	apis := p.Draft.Model().APIs
	for _, name := range slices.Sorted(maps.Keys(t.Exports)) {
		query := t.Exports[name]
		if _, served, err := query.Locate(apis, t.Release.Namespace); err != nil {
			log.Warn(ctx, "the export %s will fail: %v", name, err)
		} else if !served && query.Kind != "" {
			log.Warn(ctx, "the export %s is of the kind %s, which neither the cluster, a dependency nor the chart has. The update waits for it", name, query.Kind)
		}
	}
}
