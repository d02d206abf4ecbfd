package diff

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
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
func Edits(before, after map[string]any) []Edit { return edits("", before, after) }

func edits(path string, before, after any) (all []Edit) {
	was, wasMap := before.(map[string]any)
	is, isMap := after.(map[string]any)
	olds, wasList := before.([]any)
	news, isList := after.([]any)
	switch {
	case reflect.DeepEqual(before, after):
		return nil
	case wasMap && isMap, wasMap && after == nil && len(was) == 1, before == nil && isMap && len(is) == 1:
		for _, name := range sets.List(sets.KeySet(was).Union(sets.KeySet(is))) {
			all = append(all, edits(fieldPath(path, name), was[name], is[name])...)
		}
		return all
	case (wasList || before == nil) && (isList || after == nil):
		return listEdits(path, olds, news)
	case HasMark(after, Unknown):
	case before == nil && IsImplied(after), !wasMap && !isMap && !wasList && !isList && spell(before) == spell(after):
		return nil
	}
	return []Edit{{Path: path, Old: before, New: after}}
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

func listEdits(path string, before, after []any) (all []Edit) {
	if !slices.ContainsFunc(slices.Concat(before, after), func(item any) bool { return !scalar(item) }) {
		return scalarEdits(path, before, after)
	}
	from := pair(before, after)
	rest := Edit{Path: path}
	for j, item := range after {
		switch name := nameOf(item); {
		case from[j] >= 0:
			all = append(all, edits(path+"["+cmp.Or(name, fmt.Sprint(j))+"]", before[from[j]], item)...)
		case name != "":
			all = append(all, Edit{Path: path + "[" + name + "]", New: item})
		default:
			rest.Added = append(rest.Added, item)
		}
	}
	stays := sets.New(from...)
	for i, item := range before {
		switch name := nameOf(item); {
		case stays.Has(i):
		case name != "":
			all = append(all, Edit{Path: path + "[" + name + "]", Old: item})
		default:
			rest.Removed = append(rest.Removed, item)
		}
	}
	rest.Reordered = !slices.IsSorted(slices.DeleteFunc(from, func(i int) bool { return i < 0 }))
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
	for _, stray := range Align(spellEach(before), news) {
		if stray.Added {
			edit.Added = append(edit.Added, after[stray.Index])
		} else {
			edit.Removed = append(edit.Removed, before[stray.Index])
		}
	}
	if len(edit.Removed)+len(edit.Added) == 0 {
		return nil
	}
	edit.Reordered = slices.Equal(slices.Sorted(slices.Values(spellEach(before))), slices.Sorted(slices.Values(news)))
	return []Edit{edit}
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := Plain(fields["name"]).(string)
	return name
}

// mostPairs bounds the search for similar items, which is quadratic.
const mostPairs = 20_000

// pair returns for each item of after the index of its earlier form, or -1. That is an equal item, or else the most
// similar of those with its name. One without a name must have kept half of its fields.
func pair(before, after []any) []int {
	equal := map[string][]int{}
	for i, text := range spellEach(before) {
		equal[text] = append(equal[text], i)
	}
	from, taken := make([]int, len(after)), make([]bool, len(before))
	for j, text := range spellEach(after) {
		if from[j] = -1; len(equal[text]) > 0 {
			from[j], equal[text] = equal[text][0], equal[text][1:]
			taken[from[j]] = true
		}
	}
	namesakes := map[string][]int{}
	for i, item := range before {
		if !taken[i] {
			namesakes[nameOf(item)] = append(namesakes[nameOf(item)], i)
		}
	}
	type candidate struct {
		old, next int
		likeness  float64
	}
	var candidates []candidate
	for j, item := range after {
		others := namesakes[nameOf(item)]
		if len(others) > 1 && len(others)*len(after) > mostPairs {
			continue
		}
		for _, i := range others {
			if from[j] < 0 {
				candidates = append(candidates, candidate{i, j, likeness(before[i], item)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if !taken[c.old] && from[c.next] < 0 && (c.likeness >= 0.5 || nameOf(after[c.next]) != "") {
			from[c.next], taken[c.old] = c.old, true
		}
	}
	return from
}

// likeness is the share of two values that is the same, from 0 to 1.
func likeness(before, after any) float64 {
	was, wasMap := before.(map[string]any)
	is, isMap := after.(map[string]any)
	olds, wasList := before.([]any)
	news, isList := after.([]any)
	var sum float64
	switch {
	case wasMap && isMap && len(was)+len(is) > 0:
		// In order, so that rounding never decides between two items.
		for _, name := range slices.Sorted(maps.Keys(is)) {
			if old, had := was[name]; had {
				sum += likeness(old, is[name])
			}
		}
		return sum / float64(max(len(was), len(is)))
	case wasList && isList && len(olds)+len(news) > 0:
		return float64(sets.New(spellEach(olds)...).Intersection(sets.New(spellEach(news)...)).Len()) / float64(max(len(olds), len(news)))
	case spell(before) == spell(after):
		return 1
	}
	return 0
}

// Touches reports whether any of the edits is at a path, or inside or around it.
func Touches(edits []Edit, path string) bool {
	return slices.ContainsFunc(edits, func(e Edit) bool { return related(e.Path, path) })
}
