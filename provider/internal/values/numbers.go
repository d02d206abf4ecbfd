package values

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// ReplaceLarge calls replace for each whole number that a template would print with an exponent, such as 2.16e+07,
// in the order of their paths, and puts the result in its place.
func ReplaceLarge(values map[string]any, replace func(path string, number float64) float64) {
	replaceLarge("", values, replace)
}

func replaceLarge(path string, value any, replace func(string, float64) float64) any {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = replaceLarge(tree.Field(path, tree.Escaped(key)), v[key], replace)
		}
	case []any:
		for i, item := range v {
			v[i] = replaceLarge(path+tree.Index(i), item, replace)
		}
	case float64:
		if v == math.Trunc(v) && strings.Contains(fmt.Sprint(v), "e") {
			return replace(path, v)
		}
	}
	return value
}
