package render

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Helm's validator reads a URN that it can't resolve as a schema that accepts everything.
const acceptAll = "urn:helmchain:not-checked"

// confined returns a chart whose schemas refer to nothing outside themselves, and the references that it has lost.
func confined(chart *engine.Chart) (_ *engine.Chart, unfollowed []string) {
	chart = chart.Edited(func(c *engine.Chart) {
		var references []string
		c.Schema, references = confine(c.Schema)
		unfollowed = append(unfollowed, references...)
	})
	slices.Sort(unfollowed)
	return chart, slices.Compact(unfollowed)
}

// confine returns a JSON schema without its references to other documents, and those references.
// The result accepts all that the whole schema would.
func confine(schema []byte) (_ []byte, outside []string) {
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	var root any
	if decoder.Decode(&root) != nil {
		return schema, nil
	}
	address := &url.URL{Scheme: "file", Path: "/values.schema.json"}
	inside := map[string]bool{withoutFragment(address): true}
	eachSchema(root, address, func(_ map[string]any, base *url.URL) { inside[withoutFragment(base)] = true })
	eachSchema(root, address, func(node map[string]any, base *url.URL) {
		for _, keyword := range referenceKeywords {
			reference, ok := node[keyword].(string)
			if target, err := base.Parse(reference); ok && err == nil && !strings.HasPrefix(reference, "#") && !inside[withoutFragment(target)] {
				outside = append(outside, reference)
				delete(node, keyword)
				node["$ref"] = acceptAll
			}
		}
		// The validator has the standard dialects built in, and would fetch any other.
		if dialect, ok := node["$schema"].(string); ok && !strings.Contains(dialect, "://json-schema.org/") {
			outside = append(outside, dialect)
			delete(node, "$schema")
		}
	})
	if len(outside) == 0 {
		return schema, nil
	}
	eachSchema(root, address, func(node map[string]any, _ *url.URL) { loosen(node) })
	schema, _ = json.Marshal(root) // It was decoded from JSON.
	return schema, outside
}

var referenceKeywords = []string{"$dynamicRef", "$recursiveRef", "$ref"}

// loosen removes the rules under which a part that accepts more makes the whole accept less.
func loosen(node map[string]any) {
	if refers(node) {
		delete(node, "unevaluatedProperties")
		delete(node, "unevaluatedItems")
	}
	if refers(node["not"]) {
		delete(node, "not")
	}
	if refers(node["if"]) {
		delete(node, "if")
	}
	if refers(node["contains"]) {
		delete(node, "maxContains")
	}
	if choices := node["oneOf"]; refers(choices) {
		all, _ := node["allOf"].([]any)
		node["allOf"] = append(all, map[string]any{"anyOf": choices})
		delete(node, "oneOf")
	}
}

// refers reports whether a schema has a reference. One within the document counts, since it may lead to one outside.
func refers(schema any) (found bool) {
	eachSchema(schema, &url.URL{}, func(node map[string]any, _ *url.URL) {
		found = found || slices.ContainsFunc(referenceKeywords, func(keyword string) bool { return node[keyword] != nil })
	})
	return found
}

func withoutFragment(address *url.URL) string {
	text, _, _ := strings.Cut(address.String(), "#")
	return text
}

// eachSchema visits a schema and those inside it, each with the address that its references are relative to.
func eachSchema(schema any, base *url.URL, visit func(node map[string]any, base *url.URL)) {
	if list, ok := schema.([]any); ok {
		for _, item := range list {
			eachSchema(item, base, visit)
		}
	}
	node, ok := schema.(map[string]any)
	if !ok {
		return
	}
	for _, keyword := range []string{"id", "$id"} {
		if id, ok := node[keyword].(string); ok {
			if address, err := base.Parse(id); err == nil {
				base = address
			}
		}
	}
	visit(node, base)
	for keyword, value := range node {
		switch keyword {
		case "const", "enum", "default", "examples":
			// These hold data, in which "$ref" is only a word.
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "definitions", "$defs":
			named, _ := value.(map[string]any)
			eachSchema(slices.Collect(maps.Values(named)), base, visit)
		default:
			eachSchema(value, base, visit)
		}
	}
}
