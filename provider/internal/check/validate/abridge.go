package validate

import (
	"bytes"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// abridged returns a CRD that has a fault if this one has, and is much quicker to check. Most of a schema's fields are
// declared alike, and the API server judges each by its own declaration, so only the first of a kind is kept.
func abridged(crd object.Object) object.Object {
	versions := slices.Clone(list(crd.Object, "spec.versions"))
	for i, item := range versions {
		version, _ := item.(map[string]any)
		if root := mapping(version, "schema.openAPIV3Schema"); root != nil {
			// Versions with one schema keep one, which is then checked once.
			root, _ = declarations{}.abridge(root, resourceFields)
			versions[i] = with(version, "schema", with(mapping(version, "schema"), "openAPIV3Schema", root))
		}
	}
	if len(versions) > 0 {
		crd.Unstructured = &unstructured.Unstructured{Object: with(crd.Object, "spec", with(mapping(crd.Object, "spec"), "versions", versions))}
	}
	return crd
}

func with(tree map[string]any, key string, value any) map[string]any {
	tree = maps.Clone(tree)
	tree[key] = value
	return tree
}

// resourceFields have rules of their own at the root.
var resourceFields = []any{"apiVersion", "kind", "metadata"}

// declarations holds those that were kept, as JSON.
type declarations map[string]bool

// abridge leaves repeated declarations out of a schema, but for the fields named in needed. It reports whether a new one is left in it.
func (seen declarations) abridge(node map[string]any, needed []any) (_ map[string]any, hasNew bool) {
	if !leavesFieldsAlone(node) {
		return node, false
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner := mapping(node, keyword); inner != nil {
			inner, hasNew = seen.abridge(inner, list(node, "x-kubernetes-list-map-keys"))
			return with(node, keyword, inner), hasNew
		}
	}
	fields := mapping(node, "properties")
	if fields == nil {
		return node, false
	}
	kept := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field, isSchema := fields[name].(map[string]any)
		if !isSchema || slices.Contains(needed, any(name)) {
			kept[name] = fields[name]
		} else if field, isNew := seen.abridge(field, nil); isNew || seen.add(field) {
			kept[name], hasNew = field, true
		}
	}
	return with(node, "properties", kept), hasNew
}

const rulesKeyword = "x-kubernetes-validations"

// add reports a declaration that is new. One with CEL rules always is: their cost depends on their place, and adds up.
func (seen declarations) add(field map[string]any) bool {
	if field[rulesKeyword] != nil {
		return true
	}
	if _, isText := field["description"].(string); isText {
		field = with(field, "description", "")
	}
	text, err := object.JSON(field)
	if seen[string(text)] {
		return false
	}
	seen[string(text)] = err == nil && !bytes.Contains(text, []byte(rulesKeyword))
	return true
}

// leavesFieldsAlone reports a schema that says nothing about the fields within it, as a default, a rule or a oneOf would.
func leavesFieldsAlone(node map[string]any) bool {
	ways := 0
	for keyword := range node {
		switch keyword {
		case "properties", "items", "additionalProperties":
			ways++
		case "type", "description", "required", "nullable", "minItems", "maxItems", "minProperties", "maxProperties",
			"x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields":
		default:
			return false
		}
	}
	return ways == 1
}
