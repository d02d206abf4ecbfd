package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Manifest is a chart's output, as a release record holds it.
type Manifest struct {
	Text    string
	Objects []object.Object
	Hooks   []*Hook
}

// Hook is a document that is no part of the manifest's text.
type Hook struct {
	Name, Kind, Path, Manifest                string
	Weight                                    int
	Events, DeletePolicies, OutputLogPolicies []string
}

// Entry is a document as one of Helm's sorters returns it, with the name of its file.
type Entry struct{ Name, Content string }

// Sorter is one of Helm's. It parts the documents of files into hooks and the rest, each in the order of an install.
type Sorter func(files map[string]string) ([]*Hook, []Entry, error)

// Sort makes the manifest of decoded documents.
//
// A sorter would parse every document again, one at a time. It needs only their heads,
// so it is given a numbered stub of each, and the documents are put back afterwards.
func (sorter Sorter) Sort(documents []object.Document) (*Manifest, error) {
	stubs := map[string][]string{}
	for i, d := range documents {
		stubs[d.Source] = append(stubs[d.Source], fmt.Sprintf("%s\n#%d", head(d.Content), i))
	}
	stubFiles := map[string]string{}
	for name, heads := range stubs {
		stubFiles[name] = strings.Join(heads, "\n---\n")
	}
	hooks, entries, err := sorter(stubFiles)
	if err != nil {
		return nil, err
	}
	original := func(stub string) object.Document {
		i, _ := strconv.Atoi(strings.TrimSpace(stub[strings.LastIndex(stub, "#")+1:]))
		return documents[i]
	}
	for _, hook := range hooks {
		hook.Manifest = original(hook.Manifest).Text
	}
	manifest := &Manifest{Hooks: hooks}
	parts := make([]string, 0, 5*len(entries))
	for _, entry := range entries {
		d := original(entry.Content)
		parts = append(parts, "---\n# Source: ", d.Source, "\n", d.Text, "\n")
		objects, err := d.Objects()
		if err != nil {
			return nil, err
		}
		manifest.Objects = append(manifest.Objects, objects...)
	}
	manifest.Text = strings.Join(parts, "")
	return manifest, nil
}

const hookAnnotation = "helm.sh/hook"

func head(content map[string]any) []byte {
	annotations := maps.Clone(object.Field[map[string]any](content, "metadata", "annotations"))
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return !strings.HasPrefix(key, hookAnnotation) })
	// The content came from JSON, so it encodes.
	data, _ := json.Marshal(map[string]any{
		"kind":     content["kind"],
		"metadata": map[string]any{"name": object.Field[any](content, "metadata", "name"), "annotations": annotations},
	})
	return data
}
