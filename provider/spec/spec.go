// Package spec describes the provider's config, inputs and outputs once.
// The schema, the SDKs, the reference page, input checking and defaults all come from these tables.
package spec

// The package's name and its resources' type tokens.
const (
	Package = "helmchain"
	Chart   = Package + ":index:Chart"
	Release = Package + ":index:Release"
)

// Kind is the shape of a value. The scalar ones carry their names in a Pulumi schema.
type Kind string

// The kinds of values.
const (
	String  Kind = "string"
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Number  Kind = "number"
	Any     Kind = "any"
	Asset   Kind = "asset"
	List    Kind = "list"
	Map     Kind = "map"
	Object  Kind = "object"
	Enum    Kind = "enum"
)

// Type is the type of a field.
type Type struct {
	Kind Kind
	// Element is set for a List or a Map.
	Element *Type
	// Name and Doc are set for an Object, which has Fields, and for an Enum, which has Choices.
	Name, Doc string
	Fields    []Field
	Choices   []Choice
}

// Choice is one value of an enum.
type Choice struct{ Value, Doc string }

// Field is a config key, an input, an output or a part of one.
type Field struct {
	Name string
	Type Type
	Doc  string
	// Default is the value used when none is given. Otherwise says in words what happens when there is no such value.
	Default   any
	Otherwise string
	Required  bool
	Secret    bool
}

var (
	text    = Type{Kind: String}
	boolean = Type{Kind: Boolean}
	integer = Type{Kind: Integer}
	asset   = Type{Kind: Asset}
)

func listOf(element Type) Type { return Type{Kind: List, Element: &element} }

func mapOf(element Type) Type { return Type{Kind: Map, Element: &element} }

func object(name, doc string, fields ...Field) Type {
	return Type{Kind: Object, Name: name, Doc: doc, Fields: fields}
}

func enum(name, doc string, choices ...Choice) Type {
	return Type{Kind: Enum, Name: name, Doc: doc, Choices: choices}
}

func flag(name, doc string) Field { return Field{Name: name, Type: boolean, Doc: doc, Default: false} }
