package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// decodeFiles returns the documents of rendered files.
func decodeFiles(files map[string]string) ([]object.Document, error) {
	var documents []object.Document
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") && !strings.HasPrefix(path.Base(name), "_") {
			documents = append(documents, object.Split(name, files[name])...)
		}
	}
	if len(documents) > 2*MaxObjects {
		return nil, tooMany(len(documents))
	}
	return documents, object.Decode(documents)
}

// sortDocuments parts documents into the manifest's and hooks, each in Helm's order.
//
// Helm's sorter would parse every document again, one at a time. It needs only their heads,
// so it is given a numbered stub of each, and the documents are put back afterwards.
func sortDocuments(documents []object.Document) ([]object.Document, []*helmrelease.Hook, error) {
	stubs := map[string][]string{}
	for i, d := range documents {
		stubs[d.Source] = append(stubs[d.Source], fmt.Sprintf("%s\n#%d", head(d.Content), i))
	}
	stubFiles := map[string]string{}
	for name, heads := range stubs {
		stubFiles[name] = strings.Join(heads, "\n---\n")
	}
	hooks, manifests, err := releaseutil.SortManifests(stubFiles, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, nil, err
	}
	original := func(stub string) object.Document {
		i, _ := strconv.Atoi(stub[strings.LastIndex(stub, "#")+1:])
		return documents[i]
	}
	for _, hook := range hooks {
		hook.Manifest = original(hook.Manifest).Text
	}
	sorted := make([]object.Document, len(manifests))
	for i, manifest := range manifests {
		sorted[i] = original(manifest.Content)
	}
	return sorted, hooks, nil
}

func head(content map[string]any) []byte {
	annotations := maps.Clone(object.Field[map[string]any](content, "metadata", "annotations"))
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return !strings.HasPrefix(key, helmrelease.HookAnnotation) })
	// The content came from JSON, so it encodes.
	data, _ := json.Marshal(map[string]any{
		"kind":     content["kind"],
		"metadata": map[string]any{"name": object.Field[any](content, "metadata", "name"), "annotations": annotations},
	})
	return data
}

// Hooks parses a record's hooks, but for those that BrokenHooks lists.
func Hooks(record *helmrelease.Release) ([]object.Hook, error) {
	var hooks []object.Hook
	for i, stored := range record.Hooks {
		objects, err := parseHook(stored)
		if err != nil && !errors.Is(err, object.ErrNoKind) {
			return nil, err
		}
		for _, o := range objects {
			if prefix := o.GetGenerateName(); o.GetName() == "" && prefix != "" {
				// A name that a second attempt can find again, cut as the API server cuts it.
				o.SetName(prefix[:min(len(prefix), longestPrefix)] + object.Digest(record.Name, record.Version, i)[:5])
			}
			hooks = append(hooks, object.Hook{
				Object: o, Index: i, Weight: stored.Weight,
				Events: texts(stored.Events), DeletePolicies: texts(stored.DeletePolicies), LogPolicies: texts(stored.OutputLogPolicies),
			})
		}
	}
	return hooks, nil
}

const longestPrefix = 58

// BrokenHook is a hook whose document is no object. Helm finds that out only when it runs the hook.
type BrokenHook struct {
	Events []string
	Fault  error
}

// BrokenHooks lists those of a record.
func BrokenHooks(record *helmrelease.Release) (broken []BrokenHook) {
	for _, stored := range record.Hooks {
		if _, err := parseHook(stored); err != nil {
			broken = append(broken, BrokenHook{Events: texts(stored.Events), Fault: err})
		}
	}
	return broken
}

func parseHook(stored *helmrelease.Hook) ([]object.Object, error) {
	return object.Parse([]object.Document{{Source: stored.Path, Text: stored.Manifest}})
}

func texts[T ~string](values []T) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = string(value)
	}
	return out
}
