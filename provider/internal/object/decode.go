package object

import (
	"errors"
	"hash/maphash"
	"maps"
	"runtime"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v2"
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

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (decoder *Decoder) content(text string) (map[string]any, error) {
	if decoder == nil {
		return decodeText(text)
	}
	// The text itself would be held for as long as the decoder.
	key := [2]uint64{maphash.String(seeds[0], text), maphash.String(seeds[1], text)}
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

// decodeText reads a document as Kubernetes' clients do, which is by way of JSON. For most, that detour changes nothing.
func decodeText(text string) (content map[string]any, err error) {
	decoding <- struct{}{}
	defer func() { <-decoding }()
	if content, ok := readOutline(text); ok {
		return content, nil
	}
	// The manifest ends each document with a newline, which a final block scalar keeps.
	data := append([]byte(text), '\n')
	if content, ok := parseYAML(data).(map[string]any); ok {
		return content, nil
	}
	if content, err = byDetour(data); err != nil {
		return nil, yamltext.Explain(data, err, func(part []byte) error {
			_, err := byDetour(part)
			return err
		})
	}
	return content, nil
}

func byDetour(text []byte) (content map[string]any, err error) {
	data, err := kubeyaml.YAMLToJSON(text)
	if err == nil && json.Unmarshal(data, &content) != nil {
		return nil, yamltext.Fault("a text, a number or a list stands where an object should be")
	}
	return content, err
}

// parseYAML returns nil for a text that has a fault, or needs the detour.
func parseYAML(text []byte) any {
	var parsed any
	if yaml.Unmarshal(text, &parsed) != nil {
		return nil
	}
	if plain, ok := withoutDetour(parsed); ok {
		return plain
	}
	return nil
}

// withoutDetour returns parsed YAML as it would come back from JSON, unless it has a key or a value of a rare sort.
func withoutDetour(value any) (_ any, ok bool) {
	switch v := value.(type) {
	case nil, bool:
		return value, true
	case string:
		return value, utf8.ValidString(v)
	case int:
		return int64(v), true
	case float64:
		var number any
		data, err := json.Marshal(v)
		ok = err == nil && json.Unmarshal(data, &number) == nil
		return number, ok
	case []any:
		for i, item := range v {
			if v[i], ok = withoutDetour(item); !ok {
				return nil, false
			}
		}
		return value, true
	case map[any]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			name, isText := key.(string)
			if fields[name], ok = withoutDetour(item); !ok || !isText || !utf8.ValidString(name) {
				return nil, false
			}
		}
		return fields, true
	}
	return nil, false
}
