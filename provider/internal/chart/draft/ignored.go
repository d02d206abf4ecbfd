package draft

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
)

// mostIgnoredProbes bounds the search for the keys that have an effect after all.
const mostIgnoredProbes = 9

// Ignored returns those of some keys whose values can be altered without any change in the render, and that the chart's
// schema does without. It tries them all at once, and then by halves.
func (d *Draft) Ignored(ctx context.Context, keys []reads.Path) (ignored []reads.Path) {
	groups := [][]reads.Path{keys}
	for i := 0; i < min(len(groups), mostIgnoredProbes); i++ {
		switch group := groups[i]; {
		case len(group) == 0 || d.ignores(ctx, group):
			ignored = append(ignored, group...)
		case len(group) > 1:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		}
	}
	return ignored
}

// ignores alters the values and leaves the keys, since even a key that nothing reads makes its map count as true.
func (d *Draft) ignores(ctx context.Context, keys []reads.Path) bool {
	altered := editing(d.renderer, keys, func(fields map[string]any, key string) { fields[key] = tree.Copy(fields[key], alterAny) })
	other, err := altered.probe(ctx, func(_ *render.Chart, options *render.Options) {
		options.Draws = maps.Collect(slices.All(d.Record.Draws))
	})
	if err != nil || !d.Matches(ctx, other) {
		return false
	}
	sameNotes := other.Helm.Info.Notes == d.Record.Helm.Info.Notes || !d.SteadyNotes(ctx)
	return sameNotes && !d.schemaDemands(ctx, keys)
}

// schemaDemands reports that values.schema.json refuses the values without some keys, as one may that has a licence accepted.
func (d *Draft) schemaDemands(ctx context.Context, keys []reads.Path) bool {
	isNamed := false
	d.Input.Chart.Root.Walk(func(chart *engine.Chart) {
		for _, key := range keys {
			isNamed = isNamed || bytes.Contains(chart.Schema, []byte(`"`+key[len(key)-1]+`"`))
		}
	})
	if !isNamed {
		return false
	}
	without := editing(d.renderer, keys, func(fields map[string]any, key string) { delete(fields, key) })
	_, err := without.probe(ctx, func(chart *render.Chart, options *render.Options) {
		chart.OnlyNotes()
		options.Patches = nil
		options.PostRenderer = nil
		options.SkipSchema = false
	})
	_, isRefused := errors.AsType[*engine.SchemaError](err)
	return isRefused
}

// editing returns a renderer whose values are changed at some keys.
func editing(r renderer, keys []reads.Path, edit func(fields map[string]any, key string)) renderer {
	// An error here would have failed the draft's own render.
	merged, _ := r.in.Values.merged(r.variant)
	for _, key := range keys {
		parent, _ := key[:len(key)-1].In(merged)
		if fields, isMap := parent.(map[string]any); isMap {
			edit(fields, key[len(key)-1])
		}
	}
	r.in.Values.Layers = []map[string]any{merged}
	return r
}

func alterAny(leaf any) any {
	switch v := leaf.(type) {
	case bool:
		return !v
	case nil:
		return "x"
	case string:
		return alterText(v) + "x"
	}
	return alter(leaf)
}
