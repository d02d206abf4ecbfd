package provider

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// valuesToFillIn is the one key of the values that an import gives. Pulumi prints those in its generated code, secret or not,
// and with none at all that code would reset the release to the chart's defaults.
const valuesToFillIn = "REPLACE THESE VALUES"

func importedValues(release object.Release) property.Value {
	return toProperty(map[string]any{valuesToFillIn: fmt.Sprintf("with those of `helm get values %s --namespace %s`", release.Name, release.Namespace)})
}

// readValues reads all that a render is given besides the chart, keeping track of what is secret or unknown.
func (in *inputs) readValues() (draft.Values, error) {
	read := in.readLayers
	if in.Literal {
		read = in.readObjects
	}
	all, err := read()
	if err != nil {
		return all, err
	}
	var unknown bool
	all.Patches, unknown, err = in.readPatches()
	all.UnknownLayer = all.UnknownLayer || unknown
	return all, err
}

// readLayers reads the values files and the inline values.
func (in *inputs) readLayers() (draft.Values, error) {
	var all draft.Values
	if advice := at(in.raw, "values", valuesToFillIn); advice.IsString() {
		return all, fmt.Errorf("these values are only the placeholder that `pulumi import` wrote: replace them %s", advice.AsString())
	}
	public, hasSecretKeys := in.publicValues()
	plain := []map[string]any{public}
	unknown, err := eachFile("valueYamlFiles", in.ValueFiles, func(_ int, file values.File, secret bool) error {
		file.ByLines = in.Source.Helm == engine.Helm4
		layer, err := values.Parse(file)
		if secret {
			layer, _ = hide(layer).(map[string]any)
		} else {
			plain = append(plain, layer)
		}
		all.Layers = append(all.Layers, layer)
		return err
	})
	if err != nil {
		return all, err
	}
	if hasSecretKeys {
		all.Public = plain
	}
	inline, err := fromProperty("values", in.Values, false)
	if layer, ok := inline.(map[string]any); ok {
		all.Layers = append(all.Layers, layer)
	}
	all.UnknownLayer = unknown || in.Values.IsComputed()
	return all, err
}

// itemsOf returns the items of a list, which are secret if it is, and nothing for any other value.
func itemsOf(list property.Value) []property.Value {
	if !list.IsArray() {
		return nil
	}
	items := list.AsArray().AsSlice()
	for i, item := range items {
		items[i] = item.WithSecret(item.Secret() || list.Secret())
	}
	return items
}

func fromProperty(path string, v property.Value, secret bool) (value any, err error) {
	secret = secret || v.Secret()
	switch {
	case v.IsComputed():
		return draft.Unknown{}, nil
	case v.IsMap():
		entries := map[string]any{}
		for key, item := range v.AsMap().All {
			if entries[key], err = fromProperty(tree.Field(path, key), item, secret); err != nil {
				return nil, err
			}
		}
		return entries, nil
	case v.IsArray():
		items := make([]any, v.AsArray().Len())
		for i, item := range v.AsArray().All {
			if items[i], err = fromProperty(path+tree.Index(i), item, secret); err != nil {
				return nil, err
			}
		}
		return items, nil
	case v.IsAsset():
		if value, err = assetText(v.AsAsset()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	case v.IsArchive() || v.IsResourceReference():
		return nil, fmt.Errorf("%s is an archive or a resource, which a chart can't be given: pass text or one of its outputs", path)
	case v.IsNumber() && values.MayBeRounded(v.AsNumber()):
		return nil, fmt.Errorf("%s is 2^53 or more in size, so Pulumi may have rounded it: pass it as a string, or in a file", path)
	default:
		value = known(v)
	}
	if secret {
		return hide(value), nil
	}
	return value, nil
}

// hide marks every string and number in a value as secret.
func hide(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = hide(item)
		}
	case []any:
		for i, item := range v {
			v[i] = hide(item)
		}
	case string, float64, int64, uint64:
		return draft.Secret{Value: v}
	}
	return value
}

// readDeclared reads providesApis and providesCrds.
func (in *inputs) readDeclared() (draft.Promise, error) {
	crds, unknown, err := readCRDs("providesCrds", in.ProvidesCRDs)
	return draft.Promise{CRDs: crds, APIs: in.ProvidesAPIs, Unknown: unknown || in.unknown(&in.ProvidesAPIs)}, err
}

// readCRDs reads a list of CRD files, and reports whether some of it is unknown.
func readCRDs(input string, list property.Value) (crds []object.Object, unknown bool, err error) {
	unknown, err = eachFile(input, list, func(_ int, file values.File, _ bool) error {
		text, err := textfile.Decode(file.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		objects, err := object.Parse(object.Split(file.Name, string(text)))
		found := object.OfKind(objects, object.CRD)
		if err == nil && len(found) == 0 {
			return fmt.Errorf("%s holds no CustomResourceDefinition", file.Name)
		}
		crds = append(crds, found...)
		return err
	})
	return crds, unknown, err
}
