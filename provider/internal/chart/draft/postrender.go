package draft

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// ProbePostRenderer renders a chart to see what its post-renderer does. The draft has no Record if the post-renderer
// fails, and is nil if the chart does.
func ProbePostRenderer(ctx context.Context, in Input, at Options) *Draft {
	d := Probe(ctx, in, at, at.Model)
	in.PostRenderer = nil
	if d.Record == nil && Probe(ctx, in, at, at.Model).Record == nil {
		return nil
	}
	return d
}

// EditsDiffer reports whether the post-renderer did something else than it did for the revision that was applied.
func (d *Draft) EditsDiffer(ctx context.Context, applied render.Edits) bool {
	now := d.Passage.Edits()
	if !now.Differ(applied, now) {
		return false
	}
	again, err := d.renderer.render(ctx, func(chart *render.Chart, _ *render.Options) { chart.ShiftClock() })
	return err != nil || now.Differ(applied, again.passage.Edits())
}

// DiffersBeyondLookups reports whether a stored revision differs in a field that is neither generated nor looked up.
func (d *Draft) DiffersBeyondLookups(ctx context.Context, stored *storage.Record) (bool, error) {
	if matches := d.Matches(ctx, stored); matches || !d.renderer.lookups.Asked {
		return !matches, nil
	}
	withoutLookups, err := d.renderer.probe(ctx, func(_ *render.Chart, options *render.Options) { options.Lookups = emptyCluster{} })
	if err != nil {
		return false, errors.New("the chart depends on its lookups")
	}
	ignored := diff.Fields{}
	ignored.Add(d.Record.All(), withoutLookups.All())
	for id, paths := range d.Generated(ctx) {
		ignored[id] = append(ignored[id], paths...)
	}
	// An object that only some renders have is there by a lookup or has a random name, so only its kind is certain.
	unsteady := map[schema.GroupKind]bool{}
	for id := range ignored {
		key := object.ParseID(id)
		unsteady[key.GroupKind] = unsteady[key.GroupKind] || ignored.Whole(key)
	}
	now := slices.DeleteFunc(d.Record.All(), func(o object.Object) bool { return ignored.Whole(o.Key()) })
	steady := object.Index(now)
	before := slices.DeleteFunc(stored.All(), func(o object.Object) bool {
		_, stays := steady[o.Key()]
		return !stays && unsteady[o.Kind()]
	})
	return !diff.Same(before, now, ignored), nil
}

// emptyCluster answers each lookup with nothing.
type emptyCluster struct{}

func (emptyCluster) GetClientFor(_, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return nil, false, apierrors.NewNotFound(schema.GroupResource{Resource: kind}, "")
}
