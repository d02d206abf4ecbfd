package diff

import (
	"github.com/aymanbagabas/go-udiff/lcs"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Difference is an item that only one of two sequences has at its place.
type Difference struct {
	Added bool
	// Index is its place in the new sequence if it was added, and otherwise in the old.
	Index int
}

// Align returns what must be removed from one sequence and added to it to give another, in reading order.
func Align(before, after []string) (differences []Difference) {
	// The library gives up on the best answer after a few dozen differences, so it sees only the items that both have.
	was, wasAt := shared(before, after)
	is, isAt := shared(after, before)
	i := 0
	j := 0
	a := 0
	b := 0
	advance := func(toOld, toNew int) {
		for ; i < toOld; i++ {
			differences = append(differences, Difference{Index: i})
		}
		for ; j < toNew; j++ {
			differences = append(differences, Difference{Added: true, Index: j})
		}
	}
	for _, hunk := range append(lcs.DiffLines(was, is), lcs.Diff{Start: len(was)}) {
		for ; a < hunk.Start; a, b = a+1, b+1 {
			advance(wasAt[a], isAt[b])
			i++
			j++
		}
		a = hunk.End
		b = hunk.ReplEnd
	}
	advance(len(before), len(after))
	return differences
}

// shared returns the items that others has too, with their places.
func shared(items, others []string) (kept []string, places []int) {
	known := sets.New(others...)
	for i, item := range items {
		if known.Has(item) {
			kept = append(kept, item)
			places = append(places, i)
		}
	}
	return kept, places
}
