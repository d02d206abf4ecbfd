// Package spec describes the provider's config, inputs and outputs once.
// The schema, the SDKs, the reference page, input checking and defaults all come from these tables.
//
// To add an input, give it a field where it is used and a row in Inputs.Fields that points to that field, and run
// `make generate`.
package spec

// The package's name and its resources' type tokens.
const (
	Package   = "helmchain"
	Chart     = Package + ":index:Chart"
	Manifests = Package + ":index:Manifests"
	Release   = Package + ":index:Release"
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
	// Switch is a boolean, or a string that says more than true. It is decoded as text.
	Switch Kind = "boolean or a string"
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

	// Into points to where an input or a setting is decoded. A property.Value is left as it is, and a time.Duration is in seconds.
	// The fields of an Object that has an Into are decoded by the JSON tags of that.
	Into any
	// Revises is set for an option whose change makes a new revision. It gives what the record's digest covers, or nil
	// while the option has its default. Stored records depend on it, so what it gives never changes.
	Revises func() any
	// Attempted says that a refresh or a destroy goes by the value of the last update, even if that failed.
	Attempted bool
	// Confidential says that the value may hold a credential, so that no failure may quote it.
	Confidential bool
	// Shown says that messages need the value, never quote it, or mask its parts by other means, so that it isn't masked whole.
	Shown bool
	// InPeer says that the Release of pulumi-kubernetes has the same input, and that it affects the render.
	InPeer bool
	// Internal says that only Check sets it, so that it is no part of the schema.
	Internal bool
}

var (
	text    = Type{Kind: String}
	boolean = Type{Kind: Boolean}
	integer = Type{Kind: Integer}
	asset   = Type{Kind: Asset}
)

func listOf(element Type) Type { return Type{Kind: List, Element: &element} }

func mapOf(element Type) Type { return Type{Kind: Map, Element: &element} }

func objectOf(name, doc string, fields ...Field) Type {
	return Type{Kind: Object, Name: name, Doc: doc, Fields: fields}
}

func enum(name, doc string, choices ...Choice) Type {
	return Type{Kind: Enum, Name: name, Doc: doc, Choices: choices}
}

func flag(name string, into *bool, doc string) Field {
	return Field{Name: name, Into: into, Type: boolean, Doc: doc, Default: false}
}

func (f Field) attempted() Field {
	f.Attempted = true
	return f
}

func (f Field) inPeer() Field {
	f.InPeer = true
	return f
}

func (f Field) revising(digested func() any) Field {
	f.Revises = digested
	return f
}

func onlyIf(set bool, value any) any {
	if !set {
		return nil
	}
	return value
}
