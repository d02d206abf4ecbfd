package order

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Turns splits a stage into what may be written at once. Helm writes custom kinds last and one after another, by name,
// and admission webhooks rely on that when they check that one object names another.
func Turns(objects []object.Object) [][]object.Object {
	groups := map[string][]object.Object{}
	for _, o := range objects {
		groups[turnOf(o)] = append(groups[turnOf(o)], o)
	}
	var turns [][]object.Object
	for _, turn := range slices.Sorted(maps.Keys(groups)) {
		turns = append(turns, groups[turn])
	}
	return turns
}

func turnOf(o object.Object) string {
	if object.BuiltIn(o.Kind().Group) {
		return ""
	}
	return o.GetKind()
}

// IsAhead reports whether Helm would have written a custom resource of the unwritten ones, or of later stages, before o.
func IsAhead(o object.Object, unwritten []object.Object, later []Stage) bool {
	precedes := func(other object.Object) bool { return turnOf(other) != "" && turnOf(other) < turnOf(o) }
	return slices.ContainsFunc(unwritten, precedes) ||
		slices.ContainsFunc(later, func(stage Stage) bool { return slices.ContainsFunc(stage.Objects, precedes) })
}
