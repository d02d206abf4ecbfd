package object

import (
	"cmp"
	"slices"
)

// HookAnnotation lists the events of a hook.
const HookAnnotation = "helm.sh/hook"

// TestEvent is the event of the hooks that `helm test` runs.
const TestEvent = "test"

// Helm's delete and log policies.
const (
	BeforeCreation = "before-hook-creation"
	OnSuccess      = "hook-succeeded"
	OnFailure      = "hook-failed"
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

// Deletes reports whether the hook names a delete policy.
func (h Hook) Deletes(policy string) bool { return slices.Contains(h.DeletePolicies, policy) }

// IsTest reports a hook that runs only as a test.
func (h Hook) IsTest() bool {
	return len(h.Events) > 0 && !slices.ContainsFunc(h.Events, func(event string) bool { return event != TestEvent })
}

// IsDeployEvent reports an event of an install or an upgrade.
func IsDeployEvent(event string) bool {
	return slices.Contains([]string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}, event)
}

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
