package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// shieldedInput lists the paths of the inputs that are secret only so that the CLI neither prints them nor stores them
// in plain text. To the render they are what the program made them.
const shieldedInput = "__shielded"

func isActive(text string) bool {
	return strings.Contains(text, directive) || textfile.Inert(text) != strings.ReplaceAll(text, "\r\n", "\n")
}

// picker chooses values by their path in some properties.
type picker func(path []any, v property.Value) bool

// shield makes a secret of each value that the CLI would obey when it prints properties, and of those that also picks.
// It returns their paths.
func shield(properties property.Map, also ...picker) (_ property.Map, paths []any) {
	shielded := mapValues(nil, property.New(properties), func(path []any, v property.Value) (property.Value, bool) {
		active := v.IsString() && isActive(v.AsString()) || slices.ContainsFunc(also, func(picks picker) bool { return picks(path, v) })
		if v.IsMap() && len(path) > 0 {
			for key := range v.AsMap().All {
				active = active || isActive(key)
			}
		}
		if active && !v.Secret() {
			paths = append(paths, slices.Clone(path))
		}
		return v.WithSecret(active || v.Secret()), active || v.Secret()
	})
	return shielded.AsMap(), paths
}

// mayHoldAnything picks each file, and the digest of the chart's files. Any may hold a Secret's data, and its digest
// would let someone test a guess at that.
func mayHoldAnything(path []any, v property.Value) bool {
	return v.IsAsset() || slices.Equal(path, []any{chartDigest})
}

// shieldInputs is shield in a form that unshieldInputs can undo.
func shieldInputs(raw property.Map, also ...picker) property.Map {
	shielded, paths := shield(raw, append(also, mayHoldAnything)...)
	if len(paths) == 0 {
		return raw
	}
	return shielded.Set(shieldedInput, toProperty(paths))
}

// shieldedIn picks the paths at which some inputs are shielded.
func shieldedIn(raw property.Map) picker {
	paths := map[string]bool{}
	for _, path := range itemsOf(raw.Get(shieldedInput)) {
		paths[fmt.Sprintf("%#v", known(path))] = true
	}
	return func(path []any, _ property.Value) bool { return len(paths) > 0 && paths[fmt.Sprintf("%#v", path)] }
}

func unshieldInputs(raw property.Map) property.Map {
	if raw.Get(shieldedInput).IsNull() {
		return raw
	}
	return unshield(raw.Delete(shieldedInput), shieldedIn(raw))
}

func unshield(raw property.Map, picks picker) property.Map {
	return mapValues(nil, property.New(raw), func(path []any, v property.Value) (property.Value, bool) {
		return v.WithSecret(v.Secret() && !picks(path, v)), v.Secret()
	}).AsMap()
}

// mapValues converts a value and then its parts, in order, unless convert says that it is done. An index is a float64.
func mapValues(path []any, v property.Value, convert func(path []any, v property.Value) (_ property.Value, done bool)) property.Value {
	v, done := convert(path, v)
	switch {
	case done:
	case v.IsMap():
		entries := v.AsMap().AsMap()
		for key, item := range v.AsMap().AllStable {
			entries[key] = mapValues(append(path, key), item, convert)
		}
		return property.WithGoValue(v, property.NewMap(entries))
	case v.IsArray():
		items := v.AsArray().AsSlice()
		for i, item := range items {
			items[i] = mapValues(append(path, float64(i)), item, convert)
		}
		return property.WithGoValue(v, property.NewArray(items))
	}
	return v
}
