// Package skeleton keeps enough of a deployed object to compare it with its successor where no cluster can be asked. It is pure.
//
// A skeleton is an object with a digest in place of each free text. Those are most of its size, and all of its passwords.
package skeleton

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Skeleton is JSON, so that a run which has no use for it doesn't decode it.
type Skeleton = json.RawMessage

// gapPrefix starts a gap, which is the digest of what was left out. The whole is valid base64, as a Secret's data must be.
const gapPrefix = "LeftOut/"

// gapDigits is enough to tell one object's texts apart. Digests are what gzip can't shrink.
const gapDigits = 12

// freeText names the fields whose texts are left out, at any depth.
var freeText = []string{"annotations", "data", "binaryData", "value", "args", "command", "caBundle", "url"}

// longest is the length of a DNS name, beyond which a text is free wherever it stands.
const longest = 253

// Of returns an object's skeleton.
func Of(o object.Object) Skeleton {
	encoded, _ := json.Marshal(mapLeftOut(o, gapFor)) // What came from YAML always encodes.
	return encoded
}

// Restore fills a skeleton's gaps with what other forms of its object have. It returns an empty object if there is no skeleton.
func Restore(s Skeleton, forms ...object.Object) object.Object {
	var content map[string]any
	if kjson.Unmarshal(s, &content) != nil || content == nil {
		return object.Object{}
	}
	known := map[any]any{}
	for _, form := range forms {
		mapLeftOut(form, func(part any) any {
			known[gapFor(part)] = part
			return part
		})
	}
	return objectOf(mapTexts(content, "", func(text, _ string) any {
		if part, found := known[text]; found {
			return part
		}
		return text
	}))
}

// IsGap reports a part that was left out, and that no other form of the object has.
func IsGap(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, gapPrefix)
}

// HasGaps reports whether any part of a JSON-like tree is one.
func HasGaps(value any) (found bool) {
	mapTexts(value, "", func(text, _ string) any {
		found = found || IsGap(text)
		return text
	})
	return found
}

func gapFor(part any) any { return gapPrefix + object.Digest(part)[:gapDigits] }

// mapLeftOut returns a copy of an object's content in which each part that a skeleton leaves out is converted.
func mapLeftOut(o object.Object, convert func(part any) any) map[string]any {
	content := map[string]any{}
	for name, value := range object.AsStored(o).Object {
		fields, isMap := value.(map[string]any)
		switch {
		case name == "apiVersion", name == "kind":
			content[name] = value
		case name == "metadata", object.BuiltIn(o.Kind().Group) && o.Kind() != object.CRD:
			content[name] = mapFreeText(value, name, convert)
		case isMap:
			content[name] = mapOpaque(o, fields, convert)
		default:
			content[name] = convert(value)
		}
	}
	return content
}

func mapFreeText(value any, name string, convert func(any) any) any {
	return mapTexts(value, name, func(text, field string) any {
		if slices.Contains(freeText, field) || len(text) > longest {
			return convert(text)
		}
		return text
	})
}

// mapOpaque converts the fields of a spec whole. Nothing says which texts of a custom resource are free, and a schema is huge.
func mapOpaque(o object.Object, spec map[string]any, convert func(any) any) map[string]any {
	converted := make(map[string]any, len(spec))
	for name, part := range spec {
		switch part.(type) {
		case nil, bool, int64, float64:
		default:
			if o.Kind() != object.CRD || name == "versions" || name == "conversion" {
				part = convert(part)
			}
		}
		converted[name] = part
	}
	return converted
}

// mapTexts returns a copy of a tree with each text converted. field is the outermost freeText around it, or else its own.
func mapTexts(value any, field string, convert func(text, field string) any) any {
	switch node := value.(type) {
	case string:
		return convert(node, field)
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = mapTexts(item, field, convert)
		}
		return items
	case map[string]any:
		isFree := slices.Contains(freeText, field)
		fields := make(map[string]any, len(node))
		for name, item := range node {
			if isFree {
				fields[name] = mapTexts(item, field, convert)
			} else {
				fields[name] = mapTexts(item, name, convert)
			}
		}
		return fields
	}
	return value
}

func objectOf(content any) object.Object {
	fields, _ := content.(map[string]any)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: fields}}
}
