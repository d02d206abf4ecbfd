package input

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// valuesToFillIn is the one key of the values that an import gives. Pulumi prints those in its generated code, secret or not,
// and with none at all that code would reset the release to the chart's defaults.
const valuesToFillIn = "REPLACE THESE VALUES"

// Imported returns the inputs of a release that was imported. A record doesn't say where its chart came from, or which
// of its values are secret. given are those that the engine has shown.
func Imported(given property.Map, status release.Status, hasValues bool) property.Map {
	inputs := props.From(map[string]any{"name": status.Name, "namespace": status.Namespace, "chart": status.Chart, "version": status.Version}).AsMap()
	if hasValues {
		advice := fmt.Sprintf("with those of `helm get values %s --namespace %s`", status.Name, status.Namespace)
		inputs = inputs.Set("values", props.From(map[string]any{valuesToFillIn: advice}))
	}
	if kubeconfig, ok := given.GetOk("kubeconfig"); ok {
		inputs = inputs.Set("kubeconfig", kubeconfig.WithSecret(true))
	}
	return inputs
}

// ValueInputs are those that draft.Values are made from.
var ValueInputs = []string{"values", "valueYamlFiles", "objects", "files", "patches"}

// readValues reads all that a render is given besides the chart, keeping track of what is secret or unknown.
func readValues(in *Inputs) (draft.Values, error) {
	read := readLayers
	if in.Literal {
		read = readObjects
	}
	all, err := read(in)
	if err != nil {
		return all, err
	}
	var unknown bool
	all.Patches, unknown, err = readPatches(in)
	all.UnknownLayer = all.UnknownLayer || unknown
	return all, err
}

// readLayers reads the values files and the inline values.
func readLayers(in *Inputs) (draft.Values, error) {
	var all draft.Values
	if advice := props.At(in.raw, "values", valuesToFillIn); advice.IsString() {
		return all, fmt.Errorf("these values are only the placeholder that `pulumi import` wrote: replace them %s", advice.AsString())
	}
	public, hasSecretKeys := in.PublicValues()
	plain := []map[string]any{public}
	unknown, err := in.files.each("valueYamlFiles", in.ValueFiles, func(i int, file values.File, secret bool) error {
		file.ByLines = in.Source.Helm == engine.Helm4
		parse := values.Parse
		if props.Items(in.ValueFiles)[i].AsAsset().Path != "" {
			parse = values.ParseUnencrypted
		}
		layer, err := parse(file)
		if secret {
			layer, _ = hide(layer).(map[string]any)
		} else {
			plain = append(plain, layer)
		}
		all.Layers = append(all.Layers, layer)
		all.Files = append(all.Files, file)
		return err
	})
	if err != nil {
		return all, err
	}
	if hasSecretKeys {
		all.Public = plain
	}
	inline, err := in.files.value("values", in.InlineValues, false)
	if layer, ok := inline.(map[string]any); ok {
		all.Layers = append(all.Layers, layer)
	}
	all.UnknownLayer = unknown || in.InlineValues.IsComputed()
	return all, err
}

// PublicValues returns the keys of the inline values or objects as far as they are not inside a secret. It also reports
// whether a secret map or file has others.
func (in *Inputs) PublicValues() (public map[string]any, hasSecretKeys bool) {
	var keysOf func(v property.Value) any
	keysOf = func(v property.Value) any {
		switch {
		case v.Secret():
			hasSecretKeys = hasSecretKeys || v.IsMap() || v.IsArray()
		case v.IsMap():
			keys := map[string]any{}
			for key, item := range v.AsMap().All {
				keys[key] = keysOf(item)
			}
			return keys
		case v.IsArray():
			var items []any
			for _, item := range v.AsArray().All {
				items = append(items, keysOf(item))
			}
			return items
		}
		return nil
	}
	if public, _ = keysOf(in.InlineValues).(map[string]any); public == nil {
		public = map[string]any{}
	}
	for i, item := range props.Items(in.Objects) {
		public[fmt.Sprintf("objects[%d]", i)] = keysOf(item)
	}
	return public, hasSecretKeys || slices.ContainsFunc(props.Items(in.ValueFiles), property.Value.Secret)
}
