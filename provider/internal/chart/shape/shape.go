// Package shape works out the types of a chart's values, for the SDK of a typed chart.
package shape

// Kind is what a value is.
type Kind int

// The kinds of values.
const (
	Any Kind = iota
	String
	Boolean
	Integer
	Number
	List
	// Map has keys of the user's choice, and Object has those that the chart names.
	Map
	Object
	// Union is one of several kinds.
	Union
)

// Shape is the type of a value. It is a finite tree.
type Shape struct {
	Kind Kind
	// Doc is plain text or Markdown as the chart has it, and not yet escaped for any language.
	Doc string
	// Keys holds an Object's values, spelled as the chart spells them. It is never empty.
	Keys map[string]*Shape
	// Item is the type of a List's items, or of a Map's values.
	Item *Shape
	// Choices holds a Union's types. Each is a String, a Boolean, an Integer or a Number.
	Choices []Kind
}
