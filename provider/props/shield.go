package props

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// directive starts a colour in whatever the CLI prints. One that it doesn't know makes it crash.
const directive = "<{%"

// Literal makes the CLI print a text as it is, by splitting each directive with a colour. Apply it once.
func Literal(text string, colour colors.Color) string {
	return strings.ReplaceAll(text, directive, directive[:2]+colour+directive[2:])
}

func isActive(text string) bool {
	return strings.Contains(text, directive) || textfile.Inert(text) != strings.ReplaceAll(text, "\r\n", "\n")
}

// Picker chooses values by their path in some properties.
type Picker func(path []any, v property.Value) bool

// Shield makes a secret of each value that the CLI would obey when it prints properties, and of those that also picks.
// It returns their paths.
func Shield(properties property.Map, also ...Picker) (_ property.Map, paths []any) {
	shielded := Convert(nil, property.New(properties), func(path []any, v property.Value) (property.Value, bool) {
		active := v.IsString() && isActive(v.AsString()) || slices.ContainsFunc(also, func(picks Picker) bool { return picks(path, v) })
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

// Unshield takes the secrecy off the values that it picks.
func Unshield(raw property.Map, picks Picker) property.Map {
	return Convert(nil, property.New(raw), func(path []any, v property.Value) (property.Value, bool) {
		return v.WithSecret(v.Secret() && !picks(path, v)), v.Secret()
	}).AsMap()
}

// IsSecretAt reports a path that leads to a secret, or through one.
func IsSecretAt(v property.Value, path []any) bool {
	if v.Secret() || len(path) == 0 {
		return v.HasSecrets()
	}
	switch step := path[0].(type) {
	case string:
		return v.IsMap() && IsSecretAt(v.AsMap().Get(step), path[1:])
	case float64:
		return v.IsArray() && int(step) < v.AsArray().Len() && IsSecretAt(v.AsArray().Get(int(step)), path[1:])
	}
	return false
}
