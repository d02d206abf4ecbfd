package object

import (
	"errors"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// Decode fills in the content of each document. Documents of the same text, in this call or another, may share a CRD's
// schemas, so those must not be changed in place.
func Decode(documents []Document) error {
	var aliases yamltext.Budget
	for _, d := range documents {
		if err := aliases.Spend(d.Text); err != nil {
			return &SyntaxError{Source: d.Source, Err: err}
		}
	}
	parses := recent.parsesOf(documents)
	faults := make([]error, len(documents))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range documents {
		group.Go(func() error {
			d := &documents[i]
			if shared, err := parses[i].result(d.Text); err != nil {
				faults[i] = &SyntaxError{Source: d.Source, Err: err}
			} else {
				d.Content = ownCopy(shared).(map[string]any)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(faults...))
}

// ownCopy copies all of a parsed document but a CRD's schemas, which are nearly all of a large chart.
func ownCopy(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := maps.Clone(v)
		for name, field := range fields {
			if name != "openAPIV3Schema" {
				fields[name] = ownCopy(field)
			}
		}
		return fields
	case []any:
		items := slices.Clone(v)
		for i, item := range items {
			items[i] = ownCopy(item)
		}
		return items
	}
	return value
}

// decoding holds a place for each document that is being parsed. More than there are cores would only hold more memory.
var decoding = make(chan struct{}, runtime.GOMAXPROCS(0))

func decodeText(text string) (map[string]any, error) {
	decoding <- struct{}{}
	defer func() { <-decoding }()
	// The manifest ends each document with a newline, which a final block scalar keeps.
	return yamltext.Decode([]byte(text+"\n"), decodeYAML)
}

// decodeYAML reads a document as Kubernetes' clients do, which is by way of JSON.
func decodeYAML(text []byte) (content map[string]any, err error) {
	data, err := kubeyaml.YAMLToJSON(text)
	if err == nil && json.Unmarshal(data, &content) != nil {
		return nil, yamltext.Fault("a text, a number or a list stands where an object should be")
	}
	return content, err
}
