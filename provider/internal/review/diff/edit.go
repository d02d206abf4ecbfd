package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// Edit is a difference as a person would describe it. Unlike a Change, it takes what comes or goes in one piece, and
// finds a list's items by their names or their contents, wherever they are.
type Edit struct {
	Path string `json:"path"`
	// Old or New is nil on a side that lacks the field.
	Old any `json:"old,omitempty"`
	New any `json:"new,omitempty"`
	// Removed and Added are set in their place for the items of a list that have no name.
	Removed []any `json:"removed,omitempty"`
	Added   []any `json:"added,omitempty"`
	// Reordered says that items have changed places.
	Reordered bool `json:"reordered,omitempty"`
}

// Edits compares two objects' contents, whose scalars may be Marked. A null is the same as no field.
func Edits(before, after map[string]any) []Edit { return edits(tree.Pair{Old: before, New: after}) }

func edits(p tree.Pair) (all []Edit) {
	before := p.Old
	after := p.New
	was, wasMap := before.(map[string]any)
	is, isMap := after.(map[string]any)
	olds, wasList := before.([]any)
	news, isList := after.([]any)
	switch {
	case wasMap && isMap, wasMap && after == nil && len(was) == 1, before == nil && isMap && len(is) == 1:
		for _, part := range (tree.Walker{}).Parts(p) {
			all = append(all, edits(part)...)
		}
		return all
	case (wasList || before == nil) && (isList || after == nil):
		return listEdits(p, olds, news)
	case HasMark(after, Unknown):
	case before == nil && IsImplied(after), !wasMap && !isMap && !wasList && !isList && spell(before) == spell(after):
		return nil
	}
	return []Edit{{Path: p.Path, Old: before, New: after}}
}

// IsImplied reports a value that is nothing but defaults.
func IsImplied(value any) bool {
	fields, isMap := value.(map[string]any)
	return HasMark(value, Default) || isMap && len(fields) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(inner any) bool { return !IsImplied(inner) })
}

// spell gives the same text for the same value, whatever its marks.
func spell(value any) string {
	var text strings.Builder
	var write func(any)
	write = func(value any) {
		switch v := Plain(value).(type) {
		case map[string]any:
			text.WriteByte('{')
			for _, name := range slices.Sorted(maps.Keys(v)) {
				if v[name] != nil {
					fmt.Fprintf(&text, "%q:", name)
					write(v[name])
				}
			}
			text.WriteByte('}')
		case []any:
			text.WriteByte('[')
			for _, item := range v {
				write(item)
			}
			text.WriteByte(']')
		case string:
			fmt.Fprintf(&text, "%d:%s", len(v), v)
		case int64:
			// A whole number may have been written with a point.
			if v == int64(float64(v)) {
				fmt.Fprint(&text, float64(v), ",")
			} else {
				fmt.Fprint(&text, v, ",")
			}
		default:
			fmt.Fprint(&text, v, ",")
		}
	}
	write(value)
	return text.String()
}

func spellEach(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return texts
}

func listEdits(p tree.Pair, before, after []any) (all []Edit) {
	if !slices.ContainsFunc(slices.Concat(before, after), func(item any) bool { return !scalar(item) }) {
		return scalarEdits(p.Path, before, after)
	}
	matches := byContent(before, after)
	rest := Edit{Path: p.Path, Reordered: haveMoved(matches)}
	for _, item := range (tree.Walker{}).Items(p, matches) {
		switch {
		case !item.Added && !item.Removed:
			all = append(all, edits(item)...)
		case nameOf(item.Old) != "" || nameOf(item.New) != "":
			all = append(all, Edit{Path: item.Path, Old: item.Old, New: item.New})
		case item.Added:
			rest.Added = append(rest.Added, item.New)
		default:
			rest.Removed = append(rest.Removed, item.Old)
		}
	}
	if rest.Reordered || len(rest.Removed)+len(rest.Added) > 0 {
		all = append(all, rest)
	}
	return all
}

// scalarEdits compares lists such as a command's arguments, in which an item that moves is removed and added.
func scalarEdits(path string, before, after []any) []Edit {
	news := spellEach(after)
	for j, item := range after {
		if HasMark(item, Unknown) {
			news[j] = string(Unknown)
		}
	}
	edit := Edit{Path: path}
	for _, difference := range Align(spellEach(before), news) {
		if difference.Added {
			edit.Added = append(edit.Added, after[difference.Index])
		} else {
			edit.Removed = append(edit.Removed, before[difference.Index])
		}
	}
	if len(edit.Removed)+len(edit.Added) == 0 {
		return nil
	}
	edit.Reordered = slices.Equal(slices.Sorted(slices.Values(spellEach(before))), slices.Sorted(slices.Values(news)))
	return []Edit{edit}
}

// Touches reports whether any of the edits is at a path, or inside or around it.
func Touches(edits []Edit, path string) bool {
	return slices.ContainsFunc(edits, func(e Edit) bool { return tree.Overlap(e.Path, path) })
}

// MayTouch is Touches for a path in another copy of the object, whose lists may have their items in other places.
func MayTouch(edits []Edit, path string) bool {
	for at := 0; at+1 < len(path); at++ {
		if path[at] == '[' && '0' <= path[at+1] && path[at+1] <= '9' {
			return Touches(edits, path[:at])
		}
	}
	return Touches(edits, path)
}
