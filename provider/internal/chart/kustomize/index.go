package kustomize

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// A trait is an object's name, or one of its labels or annotations.
type trait struct{ field, key, value string }

func withName(name string) trait { return trait{field: "name", value: name} }

// requiredBy has a list for each requirement of a selector that only certain values meet. A match has a trait of each list.
func requiredBy(selector labels.Selector, field string) (required [][]trait) {
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if !slices.Contains([]selection.Operator{selection.Equals, selection.DoubleEquals, selection.In}, r.Operator()) {
			continue
		}
		var choices []trait
		for _, value := range r.ValuesUnsorted() {
			choices = append(choices, trait{field, r.Key(), value})
		}
		required = append(required, choices)
	}
	return required
}

// index finds the objects that a target may match, so that a patch for each object doesn't look at every object.
type index struct {
	names []string
	// having holds the positions of the objects that have a trait, or had it before a patch.
	having map[trait]map[int]bool
}

func indexOf(objects []object.Object) *index {
	x := &index{names: make([]string, len(objects)), having: map[trait]map[int]bool{}}
	for i, o := range objects {
		x.note(i, o)
	}
	return x
}

// note takes in the object at a position, as it is now.
func (x *index) note(i int, o object.Object) {
	if o.Unstructured == nil {
		return
	}
	add := func(t trait) {
		if x.having[t] == nil {
			x.having[t] = map[int]bool{}
		}
		x.having[t][i] = true
	}
	x.names[i] = o.GetName()
	add(withName(o.GetName()))
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range entries(o, field) {
			add(trait{field, key, value})
		}
	}
}

// candidates returns some positions in order, among which are those of all matches.
func (x *index) candidates(m *matcher) (positions []int) {
	if len(m.required) == 0 {
		for i, name := range x.names {
			if strings.HasPrefix(name, m.namePrefix) {
				positions = append(positions, i)
			}
		}
		return positions
	}
	rarest := slices.MinFunc(m.required, func(a, b []trait) int { return x.count(a) - x.count(b) })
	for _, t := range rarest {
		for i := range x.having[t] {
			positions = append(positions, i)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

func (x *index) count(traits []trait) (objects int) {
	for _, t := range traits {
		objects += len(x.having[t])
	}
	return objects
}
