package validate

import (
	"bytes"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// owners says who set the fields below one point of a live object. It predicts the result of a server-side apply.
type owners struct{ helm, others *fieldpath.Set }

// ownersOf reads managedFields, and reports whether there were any.
func ownersOf(live *unstructured.Unstructured) (owners, bool) {
	o, known := owners{fieldpath.NewSet(), fieldpath.NewSet()}, false
	for _, entry := range live.GetManagedFields() {
		fields := fieldpath.NewSet()
		if entry.FieldsV1 == nil {
			continue
		}
		if data, err := entry.FieldsV1.MarshalJSON(); err != nil || fields.FromJSON(bytes.NewReader(data)) != nil {
			continue
		}
		known = true
		if entry.Manager == object.FieldManager {
			o.helm = o.helm.Union(fields)
		} else {
			o.others = o.others.Union(fields)
		}
	}
	return o, known
}

func (o owners) below(element fieldpath.PathElement) owners {
	return owners{o.helm.WithPrefix(element), o.others.WithPrefix(element)}
}

// removes reports whether the element goes once the chart stops setting it.
func (o owners) removes(element fieldpath.PathElement) bool {
	owns := func(s *fieldpath.Set) bool { return s.Members.Has(element) || !s.WithPrefix(element).Empty() }
	return owns(o.helm) && !owns(o.others)
}

// apply returns next with whatever survives from live. It changes next and shares parts of live. The schema is nil
// below a field that preserves unknown fields.
func (o owners) apply(next, live any, s *structural.Structural) any {
	switch next := next.(type) {
	case map[string]any:
		if live, ok := live.(map[string]any); ok && (s == nil || s.XMapType == nil || *s.XMapType != "atomic") {
			return o.applyMap(next, live, s)
		}
	case []any:
		if live, ok := live.([]any); ok && s != nil && s.XListType != nil && *s.XListType != "atomic" {
			return o.applyList(next, live, s)
		}
	}
	return next
}

func (o owners) applyMap(next, live map[string]any, s *structural.Structural) map[string]any {
	for name, old := range live {
		element := fieldpath.PathElement{FieldName: &name}
		wanted, set := next[name]
		switch {
		case set:
			next[name] = o.below(element).apply(wanted, old, propertyOf(s, name))
		case !o.removes(element):
			next[name] = o.below(element).remainder(old, propertyOf(s, name))
		}
	}
	return next
}

// remainder is what is left of a value that the chart doesn't set.
func (o owners) remainder(live any, s *structural.Structural) any {
	if o.helm.Empty() {
		return live
	}
	switch live := live.(type) {
	case map[string]any:
		return o.applyMap(map[string]any{}, live, s)
	case []any:
		return o.apply([]any{}, live, s)
	}
	return live
}

func (o owners) applyList(next, live []any, s *structural.Structural) []any {
	wanted := make([]fieldpath.PathElement, len(next))
	for i, item := range next {
		wanted[i] = elementOf(item, s)
	}
	for _, old := range live {
		element := elementOf(old, s)
		if i := slices.IndexFunc(wanted, element.Equals); i >= 0 {
			next[i] = o.below(element).apply(next[i], old, s.Items)
		} else if !o.removes(element) {
			next = append(next, old)
		}
	}
	return next
}

// elementOf identifies an item of a set, or of a list that is a map, as managedFields does.
func elementOf(item any, list *structural.Structural) fieldpath.PathElement {
	fields, isMap := item.(map[string]any)
	if !isMap || len(list.XListMapKeys) == 0 {
		v := value.NewValueInterface(item)
		return fieldpath.PathElement{Value: &v}
	}
	var key value.FieldList
	for _, name := range list.XListMapKeys {
		part := fields[name]
		if property := propertyOf(list.Items, name); part == nil && property != nil {
			part = property.Default.Object
		}
		key = append(key, value.Field{Name: name, Value: value.NewValueInterface(part)})
	}
	key.Sort()
	return fieldpath.PathElement{Key: &key}
}

func propertyOf(s *structural.Structural, name string) *structural.Structural {
	if s == nil {
		return nil
	}
	if property, ok := s.Properties[name]; ok {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}
