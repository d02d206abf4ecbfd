package reads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

// defaultsOf lays a chart's values.yaml over those of its sub-charts. Helm imports only defaults, never what the user gives a sub-chart.
func defaultsOf(chart *engine.Chart) map[string]any {
	if len(chart.Subcharts) == 0 {
		return chart.Values
	}
	var layers []map[string]any
	for _, sub := range SubchartsOf(chart) {
		defaults := defaultsOf(sub.Chart)
		layers = append(layers, map[string]any{sub.Name: defaults})
		for _, entry := range sub.imports {
			layers = append(layers, imported(entry, defaults))
		}
	}
	merged, err := values.Merge(append(layers, chart.Values)...)
	if err != nil {
		// They pass a limit that is meant for the user's values.
		return chart.Values
	}
	return merged
}

// imported returns what one entry of import-values takes from a sub-chart's defaults.
func imported(entry any, defaults map[string]any) map[string]any {
	child := fmt.Sprint("exports.", entry)
	parent := "."
	if paths, isMap := entry.(map[string]any); isMap {
		child = fmt.Sprint(paths["child"])
		parent = fmt.Sprint(paths["parent"])
	}
	found, _ := Path(strings.Split(child, ".")).In(defaults)
	table, isMap := found.(map[string]any)
	if !isMap || parent == "." {
		return table
	}
	for _, key := range slices.Backward(strings.Split(parent, ".")) {
		table = map[string]any{key: table}
	}
	return table
}
