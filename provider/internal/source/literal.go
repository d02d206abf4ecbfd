package source

import (
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
)

// Literal returns the chart of a release that has no templates. Its files hold objects as they are to be applied.
func Literal(files map[string][]byte) *Chart {
	made := &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: "manifests", Version: "1.0.0"}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		made.Raw = append(made.Raw, &chart.File{Name: name, Data: files[name]})
	}
	made.Files = made.Raw
	c := newChart(&loaded{chart: made})
	c.Literal = true
	return c
}
