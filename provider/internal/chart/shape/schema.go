package shape

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// A schema whose references multiply beyond mostSchemas is read less deeply.
const (
	mostSchemas   = 30_000
	deepestSchema = 64
)

// parseSchema reads values.schema.json. What is broken in it, or is in another document, says nothing. A validator's
// compiler would refuse the whole file for either.
func parseSchema(data []byte) rule {
	var root map[string]any
	text, err := textfile.Decode(data)
	if err != nil || json.Unmarshal(text, &root) != nil {
		return rule{}
	}
	for depth := deepestSchema; depth > 0; depth /= 2 {
		p := schemaParser{root: root, following: []string{""}}
		if parsed := p.parse(root, depth); p.spent <= mostSchemas {
			return parsed
		}
	}
	return rule{}
}

type schemaParser struct {
	root  map[string]any
	spent int
	// following holds the pointers of the references that lead to the schema at hand.
	following []string
}

var jsonTypes = map[string]kinds{
	"null": 0, "string": texts, "boolean": booleans, "integer": integers, "number": numbers, "array": lists, "object": mappings,
}

func (p *schemaParser) parse(schema any, depth int) rule {
	node, _ := schema.(map[string]any)
	if schema != nil {
		p.spent++
	}
	if p.spent > mostSchemas || depth == 0 {
		return rule{}
	}
	if schema == false {
		return rule{forbidden: anything}
	}
	if node == nil {
		return rule{}
	}
	depth--
	r := ownRule(node)
	p.addKeys(&r, node, depth)
	if _, isOne := node["items"].(map[string]any); isOne && node["prefixItems"] == nil {
		r.item = new(p.parse(node["items"], depth))
	}
	if reference, has := node["$ref"].(string); has {
		r = both(r, p.follow(reference, depth))
	}
	for _, part := range listAt(node, "allOf") {
		r = both(r, p.parse(part, depth))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if choices := listAt(node, keyword); len(choices) > 0 {
			r = both(r, p.anyOf(choices, depth))
		}
	}
	for _, keyword := range []string{"then", "else"} {
		// A branch may not apply, so it only tells of keys.
		for key, inner := range p.parse(node[keyword], depth).keys {
			if _, has := r.keys[key]; !has {
				r.keys[key] = rule{description: inner.description}
			}
		}
	}
	return r
}

func (p *schemaParser) anyOf(choices []any, depth int) rule {
	r := rule{forbidden: anything}
	for _, choice := range choices {
		r = either(r, p.parse(choice, depth))
	}
	return r
}

// ownRule reads the keywords that hold no schemas.
func ownRule(node map[string]any) rule {
	description, _ := node["description"].(string)
	r := rule{keys: map[string]rule{}, description: strings.TrimSpace(description), enum: listAt(node, "enum")}
	if only, has := node["const"]; has {
		r.enum = []any{only}
	}
	var allowed kinds
	for _, value := range r.enum {
		allowed |= kindOf(value)
	}
	names := listAt(node, "type")
	if name, isOne := node["type"].(string); isOne {
		names = []any{name}
	}
	for _, name := range names {
		word, _ := name.(string)
		kind, isKnown := jsonTypes[word]
		if !isKnown {
			return r
		}
		if r.enum == nil {
			allowed |= kind
		}
	}
	if len(names)+len(r.enum) > 0 {
		r.forbidden = anything &^ allowed
	}
	return r
}

func (p *schemaParser) addKeys(r *rule, node map[string]any, depth int) {
	properties, _ := node["properties"].(map[string]any)
	for key, inner := range properties {
		r.keys[key] = p.parse(inner, depth)
	}
	patterns, _ := node["patternProperties"].(map[string]any)
	var others []any
	for _, pattern := range sortedKeys(patterns) {
		others = append(others, patterns[pattern])
	}
	// Generators write `true` and `{}` on every map, so those say no more than their absence.
	if additional, _ := node["additionalProperties"].(map[string]any); len(additional) > 0 {
		others = append(others, additional)
	}
	if len(others) > 0 {
		r.rest = new(p.anyOf(others, depth))
	}
	r.isClosed = node["additionalProperties"] == false || node["unevaluatedProperties"] == false
}

// follow reads the schema that a reference names inside this document. One that leads back to itself says nothing more.
func (p *schemaParser) follow(reference string, depth int) rule {
	document, fragment, _ := strings.Cut(reference, "#")
	id, _ := p.root["$id"].(string)
	pointer, err := url.PathUnescape(fragment)
	isInside := document == "" || document == strings.TrimSuffix(cmp.Or(id, "values.schema.json"), "#")
	if err != nil || !isInside || slices.Contains(p.following, pointer) {
		return rule{}
	}
	p.following = append(p.following, pointer)
	defer func() { p.following = p.following[:len(p.following)-1] }()
	return p.parse(pointedAt(p.root, pointer), depth)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// pointedAt returns the part of a document that a JSON pointer names, or nil.
func pointedAt(document any, pointer string) any {
	steps, isPointer := strings.CutPrefix(pointer, "/")
	if !isPointer {
		return nil
	}
	for step := range strings.SplitSeq(steps, "/") {
		items, _ := document.([]any)
		fields, _ := document.(map[string]any)
		document = fields[pointerEscapes.Replace(step)]
		if i, err := strconv.ParseUint(step, 10, 31); err == nil && int(i) < len(items) {
			document = items[i]
		}
	}
	return document
}

func listAt(node map[string]any, keyword string) []any {
	list, _ := node[keyword].([]any)
	return list
}
