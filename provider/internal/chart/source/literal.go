package source

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Literal returns the chart of a release that has no templates. Its files hold objects as they are to be applied.
func Literal(files map[string][]byte) *Chart {
	made := &engine.Chart{Metadata: &engine.Metadata{APIVersion: "v2", Name: "manifests", Version: "1.0.0"}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		made.Raw = append(made.Raw, &engine.File{Name: name, Data: files[name]})
	}
	made.Files = made.Raw
	c := newChart(engine.Helm3, made)
	c.Literal = true
	return c
}
