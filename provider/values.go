package provider

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/values"
)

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
	unknown, err := eachFile("valueYamlFiles", in.ValueFiles, func(_ int, file values.File, secret bool) error {
		layer, err := values.Parse(file)
		if secret {
			layer, _ = hide(layer).(map[string]any)
		}
		all.Layers = append(all.Layers, layer)
		return err
	})
	if err != nil {
		return all, err
	}
	inline, err := fromProperty("values", in.Values, false)
	if layer, ok := inline.(map[string]any); ok {
		all.Layers = append(all.Layers, layer)
	}
	all.UnknownLayer = unknown || in.Values.IsComputed()
	return all, err
}

// eachFile reads a list of assets, and reports whether any is unknown.
func eachFile(input string, list property.Value, visit func(index int, file values.File, secret bool) error) (unknown bool, err error) {
	unknown = list.IsComputed()
	for i, item := range itemsOf(list) {
		if !item.IsAsset() {
			unknown = unknown || item.IsComputed()
			continue
		}
		file := values.File{Name: cmp.Or(item.AsAsset().Path, fmt.Sprintf("%s[%d]", input, i))}
		if file.Data, err = readAsset(item.AsAsset()); err != nil {
			return unknown, fmt.Errorf("%s: %w", file.Name, err)
		}
		if err := visit(i, file, item.Secret()); err != nil {
			return unknown, err
		}
	}
	return unknown, nil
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

func readAsset(asset property.Asset) ([]byte, error) {
	if asset.Path == "" && asset.URI == "" {
		return []byte(asset.Text), nil
	}
	blob, err := asset.Read()
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	data, err := io.ReadAll(io.LimitReader(blob, values.MaxFileSize+1))
	if err == nil && len(data) > values.MaxFileSize {
		err = fmt.Errorf("the file is larger than the limit of %d MiB", values.MaxFileSize>>20)
	}
	return data, err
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
	default:
		value = known(v)
	}
	if secret {
		return hide(value), nil
	}
	return value, nil
}

// assetText keeps a file's text as it is, and decodes only what a byte order mark says is encoded.
func assetText(asset property.Asset) (string, error) {
	data, err := readAsset(asset)
	if err == nil && !utf8.Valid(data) {
		data, err = textfile.Decode(data)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), err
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
