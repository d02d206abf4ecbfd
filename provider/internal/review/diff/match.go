package diff

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// byContent is the tree.Alignment that finds items as a person would. The new list's come first, in its order.
func byContent(before, after []any) []tree.Match {
	matches := make([]tree.Match, len(after))
	stays := make([]bool, len(before))
	for j, i := range pair(before, after) {
		matches[j] = tree.Match{Old: i, New: j, Label: labelOf(after[j], j)}
		if i != tree.Absent {
			stays[i] = true
		}
	}
	for i, item := range before {
		if !stays[i] {
			matches = append(matches, tree.Match{Old: i, New: tree.Absent, Label: labelOf(item, i)})
		}
	}
	return matches
}

// haveMoved reports whether the items that stay, as byContent lists them, were in another order.
func haveMoved(matches []tree.Match) bool {
	staying := slices.DeleteFunc(slices.Clone(matches), func(m tree.Match) bool { return m.Old == tree.Absent || m.New == tree.Absent })
	return !slices.IsSortedFunc(staying, func(a, b tree.Match) int { return cmp.Compare(a.Old, b.Old) })
}

// labelOf is tree.Label for an item whose name may be Marked.
func labelOf(item any, index int) string {
	if name := nameOf(item); name != "" {
		return tree.Named(name)
	}
	return tree.Index(index)
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := Plain(fields["name"]).(string)
	return name
}

// mostPairs bounds the search for similar items, which is quadratic.
const mostPairs = 20_000

// pair returns for each item of after the index of its earlier form, or tree.Absent. That is an equal item, or else
// the most similar of those with its name. One without a name must have kept half of its fields.
func pair(before, after []any) []int {
	equal := map[string][]int{}
	for i, text := range spellEach(before) {
		equal[text] = append(equal[text], i)
	}
	from := make([]int, len(after))
	taken := make([]bool, len(before))
	for j, text := range spellEach(after) {
		from[j] = tree.Absent
		if len(equal[text]) > 0 {
			from[j] = equal[text][0]
			equal[text] = equal[text][1:]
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
		old, next  int
		similarity float64
	}
	var candidates []candidate
	for j, item := range after {
		others := namesakes[nameOf(item)]
		if len(others) > 1 && len(others)*len(after) > mostPairs {
			continue
		}
		for _, i := range others {
			if from[j] == tree.Absent {
				candidates = append(candidates, candidate{i, j, similarity(before[i], item)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, c := range candidates {
		if !taken[c.old] && from[c.next] == tree.Absent && (c.similarity >= 0.5 || nameOf(after[c.next]) != "") {
			from[c.next] = c.old
			taken[c.old] = true
		}
	}
	return from
}

// similarity is the share of two values that is the same, from 0 to 1.
func similarity(before, after any) float64 {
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
				sum += similarity(old, is[name])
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
