// Package tree finds where two JSON-like values differ, and spells the paths of such places. It is pure.
//
// A path is text, such as spec.containers[main].ports[0], and is empty for the whole. Keys are not quoted, so a path is
// compared with others and never followed. States store paths and ignoreDrift matches them, so the spelling can't change.
package tree

import (
	"cmp"
	"iter"
	"slices"
)

// Pair is one place in two trees.
type Pair struct {
	Path string
	// Key is a field's key, or an item's label.
	Key string
	// Index is an item's place in the new list, or in the old if it was removed. It is Absent for a field.
	Index    int
	Old, New any
	// Added and Removed tell a side that lacks the place from one that has null there.
	Added, Removed bool
}

// Walker goes down two trees side by side. It never visits what is equal in both.
type Walker struct {
	// Lists is nil if a list is one value, without parts.
	Lists Alignment
	// Equal, if set, takes the place of the function of that name.
	Equal func(before, after any) bool
	// EscapeKeys puts each key into paths as Escaped has it.
	EscapeKeys bool
}

// Differences yields the places at which two trees differ, going down for as long as opens allows.
func (w Walker) Differences(root Pair, opens func(Pair) bool) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		if w.differs(root) {
			w.descend(root, opens, yield)
		}
	}
}

func (w Walker) descend(p Pair, opens, yield func(Pair) bool) (more bool) {
	if !opens(p) {
		return yield(p)
	}
	for _, part := range w.Parts(p) {
		if !w.descend(part, opens, yield) {
			return false
		}
	}
	return true
}

// Parts returns the fields of a pair that differ, by key, and then the items. A side that is no map has no fields, and
// one that is no list has no items. A caller that judges a place by what it finds inside goes down with this.
func (w Walker) Parts(p Pair) []Pair {
	before, _ := p.Old.([]any)
	after, _ := p.New.([]any)
	if w.Lists == nil || len(before)+len(after) == 0 {
		return w.fields(p)
	}
	return append(w.fields(p), w.Items(p, w.Lists(before, after))...)
}

// Items returns those of the matched items of a pair that differ.
func (w Walker) Items(p Pair, matches []Match) (parts []Pair) {
	before, _ := p.Old.([]any)
	after, _ := p.New.([]any)
	for _, match := range matches {
		part := Pair{Key: match.Label, Added: match.Old == Absent, Removed: match.New == Absent}
		if !part.Added {
			part.Index, part.Old = match.Old, before[match.Old]
		}
		if !part.Removed {
			part.Index, part.New = match.New, after[match.New]
		}
		if w.differs(part) {
			part.Path = p.Path + match.Label
			parts = append(parts, part)
		}
	}
	return parts
}

func (w Walker) fields(p Pair) (parts []Pair) {
	before, _ := p.Old.(map[string]any)
	after, _ := p.New.(map[string]any)
	note := func(part Pair) {
		if w.differs(part) {
			part.Path, part.Index = w.field(p.Path, part.Key), Absent
			parts = append(parts, part)
		}
	}
	for key, old := range before {
		now, stays := after[key]
		note(Pair{Key: key, Old: old, New: now, Removed: !stays})
	}
	for key, now := range after {
		if _, existed := before[key]; !existed {
			note(Pair{Key: key, New: now, Added: true})
		}
	}
	slices.SortFunc(parts, func(a, b Pair) int { return cmp.Compare(a.Key, b.Key) })
	return parts
}

func (w Walker) field(path, key string) string {
	if w.EscapeKeys {
		key = Escaped(key)
	}
	return Field(path, key)
}

func (w Walker) differs(p Pair) bool {
	switch {
	case p.Added != p.Removed:
		return true
	case w.Equal != nil:
		return !w.Equal(p.Old, p.New)
	}
	return !Equal(p.Old, p.New)
}
