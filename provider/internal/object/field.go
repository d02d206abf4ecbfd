package object

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Field reads a nested field without copying it. It gives the zero value when the field is absent or of another type.
func Field[T any](content map[string]any, path ...string) T {
	found, _, _ := unstructured.NestedFieldNoCopy(content, path...)
	value, _ := found.(T)
	return value
}

// Items reads a nested list of objects without copying it.
func Items(content map[string]any, path ...string) []map[string]any {
	var items []map[string]any
	for _, item := range Field[[]any](content, path...) {
		if m, ok := item.(map[string]any); ok {
			items = append(items, m)
		}
	}
	return items
}

// Condition returns the status condition of the given type, or nil.
func Condition(content map[string]any, name string) map[string]any {
	for _, condition := range Items(content, "status", "conditions") {
		if condition["type"] == name {
			return condition
		}
	}
	return nil
}

// SecretData returns the values of a Secret, decoded where they can be, and nothing for another kind.
func SecretData(u *unstructured.Unstructured) []string {
	if u.GroupVersionKind().GroupKind() != Secret {
		return nil
	}
	var data []string
	for _, value := range Field[map[string]any](u.Object, "data") {
		encoded := fmt.Sprint(cmp.Or[any](value, ""))
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			data = append(data, string(decoded))
		} else {
			data = append(data, encoded)
		}
	}
	for _, value := range Field[map[string]any](u.Object, "stringData") {
		if value != nil {
			data = append(data, fmt.Sprint(value))
		}
	}
	return data
}

// Digest is a short hash of JSON-like values. It fits in a label. Digests are stored, so the result must never change.
func Digest(parts ...any) string {
	hash := sha256.New()
	// Only values that came from JSON or YAML are passed, and these always encode.
	_ = json.NewEncoder(hash).Encode(parts)
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

// AsStored returns a Secret with its stringData moved into data, as the API server stores it, and other objects unchanged.
// Applying it in this form lets a later apply remove a key.
func AsStored(o Object) Object {
	plain := Field[map[string]any](o.Object, "stringData")
	if o.Kind() != Secret || len(plain) == 0 {
		return o
	}
	data := cloneMap(o.Object["data"])
	for key, value := range plain {
		text, ok := value.(string)
		if !ok && value != nil {
			// Left as it is, the API server names the fault.
			return o
		}
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	stored := o.with("data", data)
	delete(stored.Object, "stringData")
	return stored
}
