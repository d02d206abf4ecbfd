package object

import (
	"cmp"
	"slices"
)

// Hook is an object that is created at points in a release's life, and is no part of its manifest.
type Hook struct {
	Object
	// Index is its place among the hooks of the release record.
	Index          int
	Weight         int
	Events         []string
	DeletePolicies []string
	LogPolicies    []string
}

// Runs reports whether the hook is something to wait for, and not merely to create.
func (h Hook) Runs() bool { return h.Kind() == Job || h.Kind() == Pod }

// HooksFor returns the hooks of an event in the order that Helm runs them.
func HooksFor(hooks []Hook, event string) []Hook {
	selected := slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !slices.Contains(h.Events, event) })
	slices.SortStableFunc(selected, func(a, b Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.GetName(), b.GetName()))
	})
	return selected
}

// HookObjects returns the objects of hooks.
func HookObjects(hooks []Hook) []Object {
	objects := make([]Object, len(hooks))
	for i, hook := range hooks {
		objects[i] = hook.Object
	}
	return objects
}
