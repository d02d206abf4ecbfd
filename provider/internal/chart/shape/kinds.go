package shape

import "math"

// kinds is a set of the kinds of JSON values, null aside.
type kinds uint8

const (
	texts kinds = 1 << iota
	booleans
	integers
	fractions
	lists
	mappings

	numbers  = integers | fractions
	scalars  = texts | booleans | numbers
	anything = scalars | lists | mappings
)

func (k kinds) has(some kinds) bool { return k&some != 0 }

// within reports whether the set has something, and nothing but what another has.
func (k kinds) within(other kinds) bool { return k != 0 && k&^other == 0 }

// kindOf is empty for null.
func kindOf(value any) kinds {
	switch v := value.(type) {
	case nil:
		return 0
	case string:
		return texts
	case bool:
		return booleans
	case []any:
		return lists
	case map[string]any:
		return mappings
	case float64:
		if v != math.Trunc(v) {
			return fractions
		}
	}
	return integers
}

// scalar returns the type that takes a set of scalars, and Any for another set.
func (k kinds) scalar() *Shape {
	if !k.within(scalars) {
		return &Shape{}
	}
	var choices []Kind
	if k.has(texts) {
		choices = append(choices, String)
	}
	if k.has(booleans) {
		choices = append(choices, Boolean)
	}
	if k.has(fractions) {
		choices = append(choices, Number)
	} else if k.has(integers) {
		choices = append(choices, Integer)
	}
	if len(choices) == 1 {
		return &Shape{Kind: choices[0]}
	}
	return &Shape{Kind: Union, Choices: choices}
}
