package timeline

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// Entry is an object at its turn in the update.
type Entry struct {
	object.Object
	// Step has no action for an object that this update leaves alone.
	Step plan.Step
	Turn int
	// Hook is nil for an object of the manifest or of crds/. Due says that its event is part of this update.
	Hook *object.Hook
	Due  bool
	// Late says that the chart's own pods run first, and may register its kind.
	Late bool
	// After holds the hooks that run before it is written.
	After []object.Hook
	// Rechecked says that it counts as written, and its pods as replaced, even if it stays as it is.
	Rechecked bool

	// digest is that of the deployed revision's copy, if there is one.
	digest string
	merge  sync.Once
	next   object.Object
}

// Next returns the object as it will be stored.
func (e *Entry) Next() object.Object {
	e.merge.Do(func() {
		switch {
		case e.Live() != nil:
			e.next = e.Step.Merged().Object
		case e.Step.Unstructured != nil:
			e.next = e.Step.Fresh()
		default:
			e.next = merge.Merge(merge.Input{Wanted: e.Object}).Object
		}
	})
	return e.next
}

// Live returns what an update of the object starts from. It is nil for a new object, and for one that could not be read.
func (e *Entry) Live() *unstructured.Unstructured {
	if e.Step.Action != plan.Update {
		return nil
	}
	return e.Step.Live.Whole()
}

// HasUnknownLive reports an update of an object that could not be read, as in an offline preview.
func (e *Entry) HasUnknownLive() bool { return e.Step.Action == plan.Update && e.Live() == nil }

// IsChanged reports an object that the deployed revision lacks, or has in another form.
func (e *Entry) IsChanged() bool { return e.digest == "" || e.digest != object.Digest(e.Object.Object) }

// IsWritten reports whether the update sends the object, or for a hook of another event whether that would.
func (e *Entry) IsWritten() bool { return e.Rechecked || e.isSent() }

func (e *Entry) isSent() bool {
	switch {
	case e.IsIdleHook(), e.Step.Action == plan.Refuse:
		return true
	case e.HasUnknownLive():
		return e.IsChanged()
	}
	return e.Step.Writes()
}

// IsIdleHook reports a hook whose event is no part of this update.
func (e *Entry) IsIdleHook() bool { return e.Hook != nil && !e.Due }

// IsIdleTest reports a hook that only `helm test` will run, in whatever the cluster is by then.
func (e *Entry) IsIdleTest() bool { return e.IsIdleHook() && e.Hook.IsTest() }

// IsRunningHook reports a hook that is a Job or a Pod, which the update waits to see finish.
func (e *Entry) IsRunningHook() bool { return e.Hook != nil && e.Hook.Runs() }

// Events names a hook's events for a message.
func (e *Entry) Events() string { return strings.Join(e.Hook.Events, ",") }

// Weigh makes a warning of a hook's fault, unless its event is part of this update.
func (e *Entry) Weigh(f validate.Fault) validate.Fault {
	if !e.IsIdleHook() {
		return f
	}
	why := "this " + e.Events() + " hook doesn't run now, and will fail when it does"
	if slices.Contains(e.Hook.Events, "pre-delete") || slices.Contains(e.Hook.Events, "post-delete") {
		why += "; disableHooks lets a destroy past it"
	}
	return f.Harmless(why)
}
