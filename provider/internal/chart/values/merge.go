// Package values reads and merges a chart's values as `helm template -f` does.
//
// Values are trees of map[string]any, []any, string, bool, nil and float64. An integer that a float64 cannot hold is
// an int64 or a uint64, and beyond those a string of its digits. Values may be secret, so no error quotes one.
package values

import (
	"fmt"
	"math"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

const (
	// MaxFileSize is the most bytes that one values file may have.
	MaxFileSize = 8 << 20
	// MaxSize is about the most bytes that values may have as JSON, with every alias written out.
	MaxSize = 16 << 20
	// MaxDepth is how deeply maps and lists may nest.
	MaxDepth = 100

	maxExactInteger = 1 << 53
)

var (
	errTooLarge  = fmt.Errorf("the values are larger than the limit of %d MiB", MaxSize>>20)
	errTooDeep   = fmt.Errorf("the values are nested deeper than the limit of %d levels", MaxDepth)
	errNotFinite = yamltext.Fault("a number is infinite or not a number, which Helm cannot store: quote it")
)

// Merge lays each layer over the ones before it. Maps merge key by key and anything else replaces. A null stays in
// the result, where it later deletes the chart's default. The result shares nothing with the layers.
func Merge(layers ...map[string]any) (map[string]any, error) {
	merged := map[string]any{}
	c := copier{room: MaxSize}
	for _, layer := range layers {
		copied, err := c.copyMap(layer, 1)
		if err != nil {
			return nil, err
		}
		overlay(merged, copied)
	}
	return merged, nil
}

func overlay(base, top map[string]any) {
	for key, value := range top {
		over, isMap := value.(map[string]any)
		under, wasMap := base[key].(map[string]any)
		if isMap && wasMap {
			overlay(under, over)
		} else {
			base[key] = value
		}
	}
}

// copier copies values into their normal form until it runs out of room.
type copier struct{ room int }

func (c *copier) copy(value any, depth int) (any, error) {
	c.room -= 2
	if text, ok := value.(string); ok {
		c.room -= len(text)
	}
	if c.room < 0 {
		return nil, errTooLarge
	}
	switch v := value.(type) {
	case map[string]any:
		return c.copyMap(v, depth+1)
	case []any:
		return c.copyList(v, depth+1)
	case nil, bool, string:
		return v, nil
	case float64:
		if !finite(v) {
			return nil, errNotFinite
		}
		return v, nil
	case int:
		return number(int64(v)), nil
	case int64:
		return number(v), nil
	case uint64:
		if v <= math.MaxInt64 {
			return number(int64(v)), nil
		}
		return v, nil
	}
	return nil, fmt.Errorf("a value of type %T cannot be given to a chart", value)
}

func (c *copier) copyMap(from map[string]any, depth int) (map[string]any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	to := make(map[string]any, len(from))
	for key, value := range from {
		c.room -= len(key)
		var err error
		if to[key], err = c.copy(value, depth); err != nil {
			return nil, err
		}
	}
	return to, nil
}

func (c *copier) copyList(from []any, depth int) ([]any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	to := make([]any, len(from))
	for i, value := range from {
		var err error
		if to[i], err = c.copy(value, depth); err != nil {
			return nil, err
		}
	}
	return to, nil
}

// number makes n a float64, as templates expect of values from a file, unless that could round it.
func number(n int64) any {
	if -maxExactInteger <= n && n <= maxExactInteger {
		return float64(n)
	}
	return n
}

func finite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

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
