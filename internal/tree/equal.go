package tree

import (
	"reflect"
	"slices"
)

// Equal is reflect.DeepEqual, but allocates nothing for the types that JSON decodes to.
func Equal(a, b any) bool {
	switch x := a.(type) {
	case nil, string, bool, int64, float64:
		return a == b
	case map[string]any:
		y, isMap := b.(map[string]any)
		return isMap && (x == nil) == (y == nil) && equalFields(x, y)
	case []any:
		y, isList := b.([]any)
		return isList && (x == nil) == (y == nil) && slices.EqualFunc(x, y, Equal)
	}
	return reflect.DeepEqual(a, b)
}

func equalFields(a, b map[string]any) bool {
	if len(a) != len(b) {
		return false
	}
	// Two forms of an object often share their large parts, such as a CRD's schema.
	if reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() {
		return true
	}
	for key, value := range a {
		if other, has := b[key]; !has || !Equal(value, other) {
			return false
		}
	}
	return true
}
