package object

import (
	"errors"
	"maps"
	"runtime"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// Decode fills in the content of each document. Documents of the same text, in this call or another, may share all of
// their content but its top level and its metadata, so nothing below those may be changed in place.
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
		group.Go(func() (err error) {
			d := &documents[i]
			if d.Content, err = parses[i].content(d.Text); err != nil {
				faults[i] = &SyntaxError{Source: d.Source, Err: err}
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(faults...))
}

// content returns the caller's own copy of what may be changed in place.
func (p *parse) content(text string) (map[string]any, error) {
	shared, err := p.result(text)
	switch {
	case err != nil:
		return nil, err
	case shared["items"] != nil:
		// The items of a list are given their namespaces in place.
		return tree.Copy(shared, func(leaf any) any { return leaf }).(map[string]any), nil
	}
	content := maps.Clone(shared)
	if metadata, ok := content["metadata"].(map[string]any); ok {
		content["metadata"] = maps.Clone(metadata)
	}
	return content, nil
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
