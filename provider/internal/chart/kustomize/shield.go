package kustomize

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
)

// shield hides from Kustomize the parts of an object that a patch doesn't name. A merge tidies all that it walks through:
// it drops nulls, and keeps one of two ports or variables with the same key.
type shield struct {
	prefix string
	hidden map[string]any
}

func newShield() *shield { return &shield{prefix: "x" + rand.Text(), hidden: map[string]any{}} }

func (s *shield) hide(value any) string {
	token := s.prefix + strconv.Itoa(len(s.hidden))
	s.hidden[token] = value
	return token
}

// cover returns a copy of a value with a token for each part that is out of reach. patches are those parts of a patch
// that may be merged into the value.
func (s *shield) cover(value any, patches []any) any {
	switch value := value.(type) {
	case map[string]any:
		covered := make(map[string]any, len(value))
		for key, field := range value {
			// A plain field beside a named one may be the key of its list.
			if named := fieldsAt(patches, key); len(named) == 0 && (len(patches) == 0 || !isPlain(field)) {
				covered[key] = s.hide(field)
			} else {
				covered[key] = s.cover(field, named)
			}
		}
		return covered
	case []any:
		covered := make([]any, len(value))
		for i, item := range value {
			covered[i] = s.cover(item, itemsLike(patches, item))
		}
		return covered
	}
	return value
}

// uncover returns what a token stands for, and any other leaf as it is.
func (s *shield) uncover(leaf any) any {
	token, _ := leaf.(string)
	if hidden, isToken := s.hidden[token]; isToken {
		return hidden
	}
	return leaf
}

func fieldsAt(patches []any, key string) (fields []any) {
	for _, patch := range patches {
		named, _ := patch.(map[string]any)
		if field, has := named[key]; has {
			fields = append(fields, field)
		}
	}
	return fields
}

// itemsLike returns the items of some lists that share a plain field with an item, as any with the same key must.
func itemsLike(lists []any, item any) (alike []any) {
	fields, _ := item.(map[string]any)
	for _, list := range lists {
		items, _ := list.([]any)
		alike = append(alike, slices.DeleteFunc(slices.Clone(items), func(other any) bool { return !shareField(fields, other) })...)
	}
	return alike
}

func shareField(fields map[string]any, other any) bool {
	others, _ := other.(map[string]any)
	for key, field := range others {
		// Kustomize compares keys as text.
		if isPlain(field) && isPlain(fields[key]) && fmt.Sprint(field) == fmt.Sprint(fields[key]) {
			return true
		}
	}
	return false
}

func isPlain(value any) bool {
	switch value.(type) {
	case nil, map[string]any, []any:
		return false
	}
	return true
}
