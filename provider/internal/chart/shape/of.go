package shape

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
)

// Of returns the type of a chart's values: an Object, or a Map if the chart names no key.
func Of(chart *engine.Chart) *Shape {
	return ofDefault(new(reads.Reader).Defaults(chart))
}

func ofDefault(value any) *Shape {
	switch v := value.(type) {
	case string:
		return &Shape{Kind: String}
	case bool:
		return &Shape{Kind: Boolean}
	case float64:
		return &Shape{Kind: Number}
	case []any:
		return &Shape{Kind: List, Item: &Shape{}}
	case map[string]any:
		if len(v) == 0 {
			return &Shape{Kind: Map, Item: &Shape{}}
		}
		keys := map[string]*Shape{}
		for key, inner := range v {
			keys[key] = ofDefault(inner)
		}
		return &Shape{Kind: Object, Keys: keys}
	}
	return &Shape{}
}
