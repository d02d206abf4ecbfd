// Package export reads the fields of live objects that a release hands to later resources.
package export

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Query names one field of one object.
type Query struct {
	object.Selector
	JSONPath object.JSONPath `json:"jsonPath"`
}

// Value is what a query found. Stored states contain it.
type Value struct {
	// Query is a digest of the query, and Object the ID of the object that it led to.
	Query  string `json:"query"`
	Object string `json:"object"`
	Text   string `json:"text"`
	Secret bool   `json:"secret,omitempty"`
	// Declared says that the release's manifest has this very value, and Foreign that the object is another release's
	// or pulumi-kubernetes'.
	Declared bool `json:"declared,omitempty"`
	Foreign  bool `json:"foreign,omitempty"`
}

// Answers reports whether the value was read for this very query.
func (v Value) Answers(q Query) bool { return v.Query == object.Digest(q) }

// Current returns those of the values that the queries still ask for.
func Current(values map[string]Value, queries map[string]Query) map[string]Value {
	current := maps.Clone(values)
	maps.DeleteFunc(current, func(name string, v Value) bool { return !v.Answers(queries[name]) })
	return current
}

// Changed names the exports that are new, altered or dropped, or that have no value.
func Changed(values map[string]Value, queries map[string]Query) []string {
	current := Current(values, queries)
	names := slices.Concat(slices.Collect(maps.Keys(values)), slices.Collect(maps.Keys(queries)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return current[name].Query != "" })
}

// Locate returns the object that a query is about. served is false while the catalog lacks its kind.
// Of several kinds of one name, the built-in one is meant.
func (q Query) Locate(catalog *kube.Catalog, namespace string) (key object.Key, served bool, err error) {
	var groups []string
	for api := range catalog.All {
		if api.Kind == q.Kind && (q.Group == nil || *q.Group == api.Group) {
			groups = append(groups, api.Group)
		}
	}
	slices.Sort(groups)
	groups = slices.Compact(groups)
	if i := slices.IndexFunc(groups, object.BuiltIn); i >= 0 {
		groups = groups[i : i+1]
	}
	if len(groups) > 1 {
		return key, true, fmt.Errorf("the kind %s is in several groups (%s): set `group`", q.Kind, log.Some(groups, 5))
	}
	if len(groups) == 0 {
		return key, false, nil
	}
	named := object.Key{GroupKind: schema.GroupKind{Group: groups[0], Kind: q.Kind}, Namespace: q.Namespace, Name: q.Name}
	named.Namespace = object.Scopes(catalog.Scope).NamespaceOf(named.Stub(), namespace)
	return named, true, nil
}

// In returns the query's field of an object, with a Secret's data decoded. It is empty if the field is absent.
func (q Query) In(o object.Object) (string, error) {
	o = object.AsStored(o)
	if o.Kind() != object.Secret {
		return q.JSONPath.In(o.Object), nil
	}
	content, data := maps.Clone(o.Object), map[string]any{}
	for key, value := range object.Field[map[string]any](content, "data") {
		encoded, _ := value.(string)
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			data[key] = string(decoded)
		}
	}
	content["data"] = data
	text := q.JSONPath.In(content)
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s of %s is binary, and an output can hold only text", q.JSONPath, o.Key())
	}
	return text, nil
}

// DependsOn reports whether the query's field of an object is among some fields, or holds one of them.
func (q Query) DependsOn(fields diff.Fields, o object.Object) bool {
	if !fields.Has(o.Key(), "") {
		return false
	}
	whole, _ := q.In(o)
	rest, _ := q.In(fields.Omit(o))
	return whole != rest
}
