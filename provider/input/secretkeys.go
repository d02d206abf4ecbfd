package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

// publicValues returns the keys of the inline values or objects as far as they are not inside a secret. It also reports
// whether a secret map or file has others.
func (in *inputs) publicValues() (public map[string]any, hasSecretKeys bool) {
	var keysOf func(v property.Value) any
	keysOf = func(v property.Value) any {
		switch {
		case v.Secret():
			hasSecretKeys = hasSecretKeys || v.IsMap() || v.IsArray()
		case v.IsMap():
			keys := map[string]any{}
			for key, item := range v.AsMap().All {
				keys[key] = keysOf(item)
			}
			return keys
		case v.IsArray():
			var items []any
			for _, item := range v.AsArray().All {
				items = append(items, keysOf(item))
			}
			return items
		}
		return nil
	}
	if public, _ = keysOf(in.Values).(map[string]any); public == nil {
		public = map[string]any{}
	}
	for i, item := range itemsOf(in.Objects) {
		public[fmt.Sprintf("objects[%d]", i)] = keysOf(item)
	}
	return public, hasSecretKeys || slices.ContainsFunc(itemsOf(in.ValueFiles), property.Value.Secret)
}

// withoutSecretKeys cuts the paths of changed values short where they lead into a map that is secret, or was.
func (r *resourceCall) withoutSecretKeys(ctx context.Context, before *inputs, paths []string) []string {
	was, hadSecretKeys := before.publicValues()
	now, hasSecretKeys := r.in.publicValues()
	if !hadSecretKeys && !hasSecretKeys {
		return paths
	}
	all, _ := r.in.values() // The paths came from these.
	public := append([]map[string]any{was, now}, all.Public...)
	if !hasSecretKeys {
		public = append(public, all.Layers...)
	}
	if r.note.inputs != nil {
		if chart, _ := r.h.fetch(ctx, r.in); chart != nil { // Check has fetched it.
			public = append(public, chart.Root.Values)
		}
	}
	return values.Public(paths, public...)
}
