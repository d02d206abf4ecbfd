package object

import (
	"crypto/sha256"
	"errors"
	"maps"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// Decode fills in the content of each document.
func Decode(documents []Document) error { return (*Decoder)(nil).Decode(documents) }

// Decoder remembers what it has decoded, since the renders of one chart have most documents in common. A nil one doesn't.
// Documents of the same text share all of their content but its top level and its metadata.
type Decoder struct{ contents sync.Map }

// Decode fills in the content of each document.
func (decoder *Decoder) Decode(documents []Document) error {
	var aliases yamltext.Budget
	for _, d := range documents {
		if err := aliases.Spend(d.Text); err != nil {
			return &SyntaxError{Source: d.Source, Err: err}
		}
	}
	faults := make([]error, len(documents))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range documents {
		group.Go(func() (err error) {
			d := &documents[i]
			if d.Content, err = decoder.content(d.Text); err != nil {
				faults[i] = &SyntaxError{Source: d.Source, Err: err}
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(faults...))
}

func (decoder *Decoder) content(text string) (map[string]any, error) {
	if decoder == nil {
		return decodeText(text)
	}
	// The text itself would be held for as long as the decoder.
	key := sha256.Sum256([]byte(text))
	known, ok := decoder.contents.Load(key)
	if !ok {
		content, err := decodeText(text)
		// The items of a list are given their namespaces in place.
		if err != nil || content["items"] != nil {
			return content, err
		}
		known, _ = decoder.contents.LoadOrStore(key, content)
	}
	content := maps.Clone(known.(map[string]any))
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
