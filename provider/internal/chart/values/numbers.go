package values

import (
	"math"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// A template prints a float of this size or more with an exponent, as in 2.16e+07.
const exponentFrom = 1e6

// ForTemplates makes an integer, as `helm --set` gives, of each whole number that would be printed with an exponent.
// Smaller ones print alike either way, and stay the floats that charts are written for: many test for that type.
func ForTemplates(values map[string]any) map[string]any {
	return tree.Copy(values, func(leaf any) any {
		v, _ := leaf.(float64)
		if size := math.Abs(v); v == math.Trunc(v) && exponentFrom <= size && size <= maxExactInteger {
			return int64(v)
		}
		return leaf
	}).(map[string]any)
}

// MayBeRounded reports a float that stands for several integers.
func MayBeRounded(number float64) bool { return math.Abs(number) >= maxExactInteger }
