package input

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// shieldedInput lists the paths of the inputs that are secret only so that the CLI neither prints them nor stores them
// in plain text. To the render they are what the program made them.
const shieldedInput = "__shielded"

// mayHoldAnything picks each file, and the digest of the chart's files. Any may hold a Secret's data, and its digest
// would let someone test a guess at that.
func mayHoldAnything(path []any, v property.Value) bool {
	return v.IsAsset() || slices.Equal(path, []any{ChartDigest})
}

// Shield is props.Shield in a form that unshield can undo.
func Shield(raw property.Map, also ...props.Picker) property.Map {
	shielded, paths := props.Shield(raw, append(also, mayHoldAnything)...)
	if len(paths) == 0 {
		return raw
	}
	return shielded.Set(shieldedInput, props.From(paths))
}

// shieldedIn picks the paths at which some inputs are shielded.
func shieldedIn(raw property.Map) props.Picker {
	paths := map[string]bool{}
	for _, path := range props.Items(raw.Get(shieldedInput)) {
		paths[fmt.Sprintf("%#v", props.Plain(path))] = true
	}
	return func(path []any, _ property.Value) bool { return len(paths) > 0 && paths[fmt.Sprintf("%#v", path)] }
}

func unshield(raw property.Map) property.Map {
	if raw.Get(shieldedInput).IsNull() {
		return raw
	}
	return props.Unshield(raw.Delete(shieldedInput), shieldedIn(raw))
}
