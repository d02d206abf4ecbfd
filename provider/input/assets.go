package input

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// Files reads the assets among inputs.
type Files struct {
	// Run bounds a download, since a file is read once for all the calls of the run.
	Run context.Context
	// Fetcher takes the place of Pulumi's reader of remote assets, which takes a server's error page for the file.
	Fetcher *fetch.Fetcher
}

func (f Files) read(asset property.Asset) ([]byte, error) {
	if asset.Path == "" && asset.URI == "" {
		return []byte(asset.Text), nil
	}
	if address, err := url.Parse(asset.URI); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		return f.Fetcher.File(f.Run, address, values.MaxFileSize)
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

// text keeps a file's text as it is, and decodes only what a byte order mark says is encoded.
func (f Files) text(asset property.Asset) (string, error) {
	data, err := f.read(asset)
	if err == nil && !utf8.Valid(data) {
		data, err = textfile.Decode(data)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// each reads a list of assets, and reports whether any is unknown.
func (f Files) each(input string, list property.Value, visit func(index int, file values.File, secret bool) error) (unknown bool, err error) {
	unknown = list.IsComputed()
	var aliases yamltext.Budget
	for i, item := range props.Items(list) {
		if !item.IsAsset() {
			unknown = unknown || item.IsComputed()
			continue
		}
		file := values.File{Name: cmp.Or(item.AsAsset().Path, fmt.Sprintf("%s[%d]", input, i))}
		if file.Data, err = f.read(item.AsAsset()); err == nil {
			err = aliases.Spend(string(file.Data))
		}
		if err != nil {
			return unknown, fmt.Errorf("%s: %w", file.Name, err)
		}
		if err := visit(i, file, item.Secret()); err != nil {
			return unknown, err
		}
	}
	return unknown, nil
}

// value converts a property to what templates are given, with its secrets and unknowns marked.
func (f Files) value(path string, v property.Value, secret bool) (value any, err error) {
	secret = secret || v.Secret()
	switch {
	case v.IsComputed():
		return draft.Unknown{}, nil
	case v.IsMap():
		entries := map[string]any{}
		for key, item := range v.AsMap().All {
			if entries[key], err = f.value(tree.Field(path, key), item, secret); err != nil {
				return nil, err
			}
		}
		return entries, nil
	case v.IsArray():
		items := make([]any, v.AsArray().Len())
		for i, item := range v.AsArray().All {
			if items[i], err = f.value(path+tree.Index(i), item, secret); err != nil {
				return nil, err
			}
		}
		return items, nil
	case v.IsAsset():
		if value, err = f.text(v.AsAsset()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	case v.IsArchive() || v.IsResourceReference():
		return nil, fmt.Errorf("%s is an archive or a resource, which a chart can't be given: pass text or one of its outputs", path)
	case v.IsNumber() && values.MayBeRounded(v.AsNumber()):
		return nil, fmt.Errorf("%s is 2^53 or more in size, so Pulumi may have rounded it: pass it as a string, or in a file", path)
	default:
		value = props.Plain(v)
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
