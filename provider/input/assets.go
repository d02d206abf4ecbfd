package provider

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// remoteFiles takes the place of Pulumi's reader of remote assets, which takes a server's error page for the file.
var remoteFiles = sync.OnceValue(source.NewFetcher)

func readAsset(asset property.Asset) ([]byte, error) {
	if asset.Path == "" && asset.URI == "" {
		return []byte(asset.Text), nil
	}
	if address, err := url.Parse(asset.URI); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		return remoteFiles().File(context.Background(), address, values.MaxFileSize)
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

// assetText keeps a file's text as it is, and decodes only what a byte order mark says is encoded.
func assetText(asset property.Asset) (string, error) {
	data, err := readAsset(asset)
	if err == nil && !utf8.Valid(data) {
		data, err = textfile.Decode(data)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// eachFile reads a list of assets, and reports whether any is unknown.
func eachFile(input string, list property.Value, visit func(index int, file values.File, secret bool) error) (unknown bool, err error) {
	unknown = list.IsComputed()
	var aliases yamltext.Budget
	for i, item := range itemsOf(list) {
		if !item.IsAsset() {
			unknown = unknown || item.IsComputed()
			continue
		}
		file := values.File{Name: cmp.Or(item.AsAsset().Path, fmt.Sprintf("%s[%d]", input, i))}
		if file.Data, err = readAsset(item.AsAsset()); err == nil {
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
