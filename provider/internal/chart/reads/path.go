package reads

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// Path leads into values. Its steps are keys, and for the items of lists labels such as "[0]".
type Path []string

// String spells it as `helm --set` does.
func (p Path) String() (spelt string) {
	for _, step := range p {
		if _, isItem := position(step); isItem {
			spelt += step
		} else {
			spelt = tree.Field(spelt, tree.Escaped(step))
		}
	}
	return spelt
}

// In returns what some values have at the path.
func (p Path) In(data any) (found any, has bool) {
	for _, step := range p {
		items, _ := data.([]any)
		fields, _ := data.(map[string]any)
		if i, isItem := position(step); isItem && i < len(items) {
			data = items[i]
		} else if data, has = fields[step]; !has {
			return nil, false
		}
	}
	return data, true
}

// Within reports whether the path is outer, or leads through it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

func (p Path) child(step string) Path { return append(slices.Clip(p), step) }

func position(step string) (int, bool) {
	if !strings.HasPrefix(step, "[") {
		return 0, false
	}
	i, err := strconv.Atoi(strings.Trim(step, "[]"))
	return i, err == nil && i >= 0
}

func (p Path) last() string { return p[len(p)-1] }

// Leaves yields each value inside a map that is no map itself, or an empty one, with its path from at. A list is one value.
func Leaves(at Path, data any) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) {
		fields, _ := data.(map[string]any)
		if len(fields) == 0 {
			yield(at, data)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			for path, leaf := range Leaves(at.child(key), fields[key]) {
				if !yield(path, leaf) {
					return
				}
			}
		}
	}
}
