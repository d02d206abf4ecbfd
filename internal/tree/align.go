package tree

import (
	"cmp"
	"slices"
)

// Match is one item in two forms of a list.
type Match struct {
	// Old and New are its places, or Absent.
	Old, New int
	Label    string
}

// Absent is the place of an item in a list that lacks it.
const Absent = -1

// Alignment says which item of one list is which of another. Each item of either is in one Match.
type Alignment func(before, after []any) []Match

// ByIndex matches the items that are in the same place.
func ByIndex(before, after []any) []Match {
	matches := make([]Match, max(len(before), len(after)))
	for i := range matches {
		matches[i] = Match{Old: i, New: i, Label: Index(i)}
		if i >= len(before) {
			matches[i].Old = Absent
		}
		if i >= len(after) {
			matches[i].New = Absent
		}
	}
	return matches
}

// ByLabel matches the items that have the same of their lists' Labels, in the order of those.
func ByLabel(before, after []any) []Match {
	byLabel := map[string]Match{}
	for i, label := range Labels(before) {
		byLabel[label] = Match{Old: i, New: Absent, Label: label}
	}
	for j, label := range Labels(after) {
		match, existed := byLabel[label]
		if !existed {
			match = Match{Old: Absent, Label: label}
		}
		match.New = j
		byLabel[label] = match
	}
	matches := make([]Match, 0, len(byLabel))
	for _, match := range byLabel {
		matches = append(matches, match)
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Label, b.Label) })
	return matches
}
