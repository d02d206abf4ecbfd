package object

import (
	"bytes"
	"crypto/sha256"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// ReadManifest is ReadStream as kubectl reads a file, which gives the last line an end if it has none.
func ReadManifest(data []byte) ([]any, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	return ReadStream(textfile.Ended(text))
}

// ReadStream decodes a file of YAML or JSON documents that no template made, and leaves out the empty ones.
// Unlike Split, it follows YAML's own grammar, so that an indented document or a final blank line keeps its meaning.
// An error never quotes the text.
func ReadStream(data []byte) ([]any, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if documents, ok := readJSON(text); ok {
		return documents, nil
	}
	return yamltext.Decode(text, readYAML)
}

func readYAML(text []byte) (documents []any, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case document == nil:
			continue
		}
		if document, err = asJSON(document); err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// readJSON is for what YAML can't read: documents with nothing between them, and some escapes.
func readJSON(text []byte) (documents []any, ok bool) {
	for decoder := stdjson.NewDecoder(bytes.NewReader(text)); ; {
		var raw stdjson.RawMessage
		var document any
		if err := decoder.Decode(&raw); err != nil || json.Unmarshal(raw, &document) != nil {
			return documents, errors.Is(err, io.EOF)
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
}

func asJSON(value any) (_ any, err error) {
	switch v := value.(type) {
	case map[any]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			if fields[fmt.Sprint(key)], err = asJSON(item); err != nil {
				return nil, err
			}
		}
		return fields, nil
	case []any:
		for i, item := range v {
			if v[i], err = asJSON(item); err != nil {
				return nil, err
			}
		}
	case int:
		return int64(v), nil
	case uint64:
		return float64(v), nil
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return nil, yamltext.Fault("a number is infinite or not a number, which Kubernetes can't store: quote it")
		}
	}
	return value, nil
}

// Encode writes content as a document that comes back unchanged from a manifest, where Helm trims the space around it.
func Encode(content map[string]any) (string, error) {
	data, err := marshal(WithIntegers(content))
	text := strings.TrimSuffix(string(data), "\n")
	if strings.TrimSpace(text) != text {
		return string(data) + "...", err
	}
	return text, err
}

// mergeKey is the one key that YAML's libraries write without the quotes that they need to read it as text.
const mergeKey = "<<"

func marshal(value any) ([]byte, error) {
	data, err := yaml.Marshal(value)
	if err != nil || !bytes.Contains(data, []byte(mergeKey+":")) {
		return data, err
	}
	// No text contains its own digest.
	placeholder := fmt.Sprintf("%s%x", mergeKey, sha256.Sum256(data))
	renameKey(value, mergeKey, placeholder)
	data, err = yaml.Marshal(value)
	return bytes.ReplaceAll(data, []byte(placeholder), []byte(`"`+mergeKey+`"`)), err
}

func renameKey(value any, from, to string) {
	switch v := value.(type) {
	case map[string]any:
		for _, item := range v {
			renameKey(item, from, to)
		}
		if item, found := v[from]; found {
			v[to] = item
			delete(v, from)
		}
	case []any:
		for _, item := range v {
			renameKey(item, from, to)
		}
	}
}

// WithIntegers returns a copy of a value in which each whole number is an integer. Pulumi has only floats.
func WithIntegers(value any) any { return tree.Copy(value, asInteger) }

func asInteger(value any) any {
	if v, isFloat := value.(float64); isFloat && v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
		return int64(v)
	}
	return value
}
