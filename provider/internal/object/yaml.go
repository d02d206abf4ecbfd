package object

import (
	"unicode/utf8"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// decodeYAML reads a document as Kubernetes' clients do. They use the same parser, and then write JSON and read it again,
// which changes nothing in most documents.
func decodeYAML(text []byte) (map[string]any, error) {
	var parsed any
	if err := yaml.Unmarshal(text, &parsed); err != nil {
		return nil, err
	}
	converted, isPlain := plain(parsed)
	if content, isMap := converted.(map[string]any); isMap && isPlain {
		return content, nil
	}
	return decodeByJSON(text)
}

func decodeByJSON(text []byte) (content map[string]any, err error) {
	data, err := kubeyaml.YAMLToJSON(text)
	if err == nil && json.Unmarshal(data, &content) != nil {
		return nil, yamltext.Fault("a text, a number or a list stands where an object should be")
	}
	return content, err
}

// plain gives parsed YAML the types of an object. It fails for what Kubernetes' library has rules of its own for, such as a key that is no text.
func plain(value any) (_ any, ok bool) {
	switch v := value.(type) {
	case nil, bool:
		return value, true
	case string:
		return value, utf8.ValidString(v)
	case int:
		return int64(v), true
	case map[any]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			name, isText := key.(string)
			if !isText || !utf8.ValidString(name) {
				return nil, false
			}
			if fields[name], ok = plain(item); !ok {
				return nil, false
			}
		}
		return fields, true
	case []any:
		for i, item := range v {
			if v[i], ok = plain(item); !ok {
				return nil, false
			}
		}
		return value, true
	}
	// JSON decides whether a number such as 1.0 is an integer.
	var read any
	data, err := json.Marshal(value)
	ok = err == nil && json.Unmarshal(data, &read) == nil
	return read, ok
}
