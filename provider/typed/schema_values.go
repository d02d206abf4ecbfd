package typed

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
)

// maxNesting is how many lists and maps may lie directly inside each other. Pulumi's Go SDK has no types for more.
const maxNesting = 2

var (
	anyType = schema.TypeSpec{Ref: "pulumi.json#/Any"}
	scalars = map[shape.Kind]string{shape.String: "string", shape.Boolean: "boolean", shape.Integer: "integer", shape.Number: "number"}
)

// valueType adds the types that a value needs. An object in it gets the given name, and nesting counts the lists and
// maps that it lies directly in.
func (t typeTable) valueType(of *shape.Shape, name string, nesting int) (schema.TypeSpec, Spelling) {
	if of == nil {
		return anyType, Spelling{}
	}
	switch of.Kind {
	case shape.String, shape.Boolean, shape.Integer, shape.Number:
		return schema.TypeSpec{Type: scalars[of.Kind]}, Spelling{}
	case shape.Union:
		return unionType(of.Choices), Spelling{}
	case shape.Object:
		return t.objectType(of, name)
	case shape.List, shape.Map:
		if nesting < maxNesting {
			return t.collectionType(of, name, nesting)
		}
	}
	return anyType, Spelling{}
}

func unionType(choices []shape.Kind) schema.TypeSpec {
	var union schema.TypeSpec
	for _, choice := range choices {
		union.OneOf = append(union.OneOf, schema.TypeSpec{Type: scalars[choice]})
	}
	switch len(choices) {
	case 0:
		return anyType
	case 1:
		return union.OneOf[0]
	}
	return union
}

func (t typeTable) collectionType(of *shape.Shape, name string, nesting int) (schema.TypeSpec, Spelling) {
	item, each := t.valueType(of.Item, name, nesting+1)
	var spelling Spelling
	if !each.IsZero() {
		spelling.Each = &each
	}
	if of.Kind == shape.List {
		return schema.TypeSpec{Type: "array", Items: &item}, spelling
	}
	return schema.TypeSpec{Type: "object", AdditionalProperties: &item}, spelling
}

func (t typeTable) objectType(of *shape.Shape, name string) (schema.TypeSpec, Spelling) {
	properties := map[string]schema.PropertySpec{}
	spelling := Spelling{Keys: map[string]string{}, Inside: map[string]Spelling{}}
	for key, property := range propertyNames(slices.Collect(maps.Keys(of.Keys))) {
		value := of.Keys[key]
		valueType, inside := t.valueType(value, typeName(name, property), 0)
		doc := docText(value.Doc)
		if property != key {
			spelling.Keys[property] = key
			doc = paragraphs(doc, docText(fmt.Sprintf("The chart spells this key %q.", key)))
		}
		if !inside.IsZero() {
			spelling.Inside[property] = inside
		}
		properties[property] = schema.PropertySpec{TypeSpec: valueType, Description: doc}
	}
	// The type has no description: Go would repeat the property's three more times.
	return t.add(name, schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "object", Properties: properties}}), spelling
}
