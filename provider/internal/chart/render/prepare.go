package render

import (
	"fmt"

	"k8s.io/utils/lru"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
)

// prepared holds the last Chart that was made of each of some sources, since most probes have the values of their render.
var prepared = lru.New(16)

// Prepare binds a chart to its values, which must not be changed afterwards.
func Prepare(from *source.Chart, values map[string]any) (*Chart, error) {
	last, _ := prepared.Get(from)
	if chart, isKnown := last.(Chart); isKnown && tree.Equal(chart.values, values) {
		return &chart, nil
	}
	resolved, err := engines.Of(from.Helm).Resolve(from.Root, values)
	if err != nil {
		return nil, fmt.Errorf("resolving sub-charts: %w", err)
	}
	chart := Chart{helm: from.Helm, chart: resolved, values: values, literal: from.Literal}
	prepared.Add(from, chart)
	return &chart, nil
}
