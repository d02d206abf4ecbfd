package input

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// ManifestsMark marks the Release of a Manifests, which has other inputs than that of a Chart.
const ManifestsMark = "__manifests"

// readManifests gathers the files of a Manifests.
func readManifests(in *Inputs) (*fetch.Manifests, error) {
	files, size := map[string][]byte{}, 0
	_, err := in.files.each("files", in.Files, func(i int, file values.File, secret bool) error {
		if size += len(file.Data); size > render.MaxOutput {
			return fmt.Errorf("the files are larger than the limit of %d MiB", render.MaxOutput>>20)
		}
		if !secret {
			files[sourceName(i, file)] = file.Data
		}
		return nil
	})
	return &fetch.Manifests{Files: files, Kustomize: in.Kustomize, Timeout: in.Waits.Timeout}, err
}

// sourceName leaves out a file's folder, which differs between machines.
func sourceName(index int, file values.File) string {
	name := fmt.Sprintf("files[%d]", index)
	if file.Name == name {
		return name
	}
	return name + " (" + strings.Join(strings.Fields(filepath.Base(file.Name)), " ") + ")"
}

// readObjects returns the values of a Manifests: each of its objects and secret files, under the name that messages give it.
func readObjects(in *Inputs) (all draft.Values, err error) {
	layer := map[string]any{}
	all = draft.Values{Layers: []map[string]any{layer}, UnknownLayer: in.Objects.IsComputed()}
	for i, item := range props.Items(in.Objects) {
		name := fmt.Sprintf("objects[%d]", i)
		if item.IsComputed() {
			all.UnknownLayer = true
		} else if layer[name], err = in.files.value(name, item, false); err != nil {
			return all, err
		}
		revealKinds(layer[name])
	}
	_, err = in.files.each("files", in.Files, func(i int, file values.File, secret bool) error {
		if !secret {
			return nil
		}
		documents, err := object.ReadManifest(file.Data)
		if err != nil {
			return &object.SyntaxError{Source: sourceName(i, file), Err: err}
		}
		layer[sourceName(i, file)] = revealKinds(hide(documents))
		return nil
	})
	return all, err
}

// revealKinds takes the secrecy off what objects are. It is no secret, and messages are of no use without it.
func revealKinds(value any) any {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			revealKinds(item)
		}
	case map[string]any:
		reveal(v, "apiVersion", "kind")
		revealKinds(v["items"])
	}
	return value
}

func reveal(fields map[string]any, keys ...string) {
	for _, key := range keys {
		if secret, hidden := fields[key].(draft.Secret); hidden {
			fields[key] = secret.Value
		}
	}
}

// markSecretData makes secret the data of the Secrets among objects, as pulumi-kubernetes does.
func markSecretData(objects property.Value) property.Value {
	if !objects.IsArray() {
		return objects
	}
	items := objects.AsArray().AsSlice()
	for i, item := range items {
		if !item.IsMap() {
			continue
		}
		fields := item.AsMap()
		for _, name := range []string{"data", "stringData"} {
			if data := fields.Get(name); !data.IsNull() && props.Text(fields, "kind") == object.Secret.Kind {
				fields = fields.Set(name, data.WithSecret(true))
			}
		}
		if inner := fields.Get("items"); inner.IsArray() {
			fields = fields.Set("items", markSecretData(inner))
		}
		items[i] = property.WithGoValue(item, fields)
	}
	return property.WithGoValue(objects, property.NewArray(items))
}
