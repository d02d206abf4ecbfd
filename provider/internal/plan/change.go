package plan

import (
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// Action is what a step does to its object.
type Action string

// The actions.
const (
	// None is for an object that needs nothing, such as one to delete that is already gone.
	None     Action = ""
	Create   Action = "create"
	Update   Action = "update"
	Recreate Action = "recreate"
	Delete   Action = "delete"
	Keep     Action = "keep"
	// Refuse stops the whole Change before anything is written.
	Refuse Action = "refuse"
)

// Step is what becomes of one object.
type Step struct {
	Action Action
	// Object is what to write, with the marks of its owner, or what to delete.
	object.Object
	// Live is what the step was decided by.
	Live Live
	// Reason says why. Warn makes it a warning.
	Reason string
	Warn   bool
	// Data lists what the step deletes that can't be made again. Unnamed is the part of it that the user has not
	// consented to lose, and stops the whole Change before anything is written.
	Data, Unnamed []object.Key
	// UnknownData, if set, is why it is not known what goes with the object.
	UnknownData error
	// Contents lists what a CRD or a Namespace still holds when it is deleted.
	Contents []object.Key
	// Adopts says that the object was someone else's.
	Adopts bool
	// MayLinger says that a deletion which doesn't finish in time is no failure. If HeldBy lists the finished pods
	// that keep it from finishing, it is not waited for.
	MayLinger bool
	HeldBy    []object.Key
	// PodsMayLinger says the same of the deleted object's pods.
	PodsMayLinger bool
	// Succeeded says that the Job which a step deletes has been seen to succeed, so that none of its pods runs.
	Succeeded bool
	// Optional says that a deletion, or the growth of a claim, is done without if the credentials lack the right.
	Optional bool
	// Detaches are carried out first.
	Detaches []Detachment
	// Handovers are what a write takes over from other objects of the release.
	Handovers []Handover
	// Orphaned are the pods that an unfinished recreation has left, and that a StatefulSet must relabel to adopt.
	Orphaned []object.Key
	// Immutable says that an object of the manifest is recreated, since it can't be updated.
	// With Orphans, its pods and claims stay for the new one to adopt.
	Immutable, Orphans bool
	// Growth follows the write of a StatefulSet.
	Growth Growth
	// Paths lists the drifted fields of a repair.
	Paths []string
	// Annotations are set on an object that is otherwise kept as it is.
	Annotations map[string]string
	// Declared is the object as the chart has it, and Before as each earlier revision in effect had it, the oldest first.
	Declared object.Object
	Before   []object.Object

	// provenRevision is the one of a live StatefulSet that is known to work, if any.
	provenRevision string
	// adoptsPods says that a new StatefulSet finds the pods of one whose recreation was cut short.
	adoptsPods bool
	// merging is how an update is laid over the live object.
	merging merge.Input
	// admitted is the request's Admitted for the object. It is empty if the API server has not said.
	admitted object.Object
	// presume is set for an update of an object that could not be read, and that the request's Presumed has.
	presume func(Step) Step
	// rewritten is the request's Rewritten for the object.
	rewritten []string
	// consent is the one that the step was planned with.
	consent Consent
	// decide made this step, and makes it again if the object changes.
	decide func(Live) Step
}

// HookStep is a hook's turn.
type HookStep struct {
	Hook object.Hook
	// Finished says that an earlier try saw it to its end.
	Finished bool
	// Skipped, if set, is why it could never start.
	Skipped string
	// Start puts its object in place, and Cleanup deletes that if its delete policy asks.
	Start, Cleanup Step
}

// HookRun is the hooks of one event, in their order.
type HookRun struct {
	Event string
	// Revision is the one that the hooks are from.
	Revision int
	Steps    []HookStep
	// Skipped, if set, is why the event's hooks don't run.
	Skipped string
}

// Change is the steps of one operation. The fields are in the order that they are carried out.
type Change struct {
	Request Request
	// CreateNamespace makes the release's namespace, before the first record is written there.
	CreateNamespace []Step
	Folder          []Step
	// Restores bring back what the hooks of an uninstall need.
	Restores []Step
	Pre      HookRun
	Writes   []Step
	Deletes  []Step
	// Outgoing follows the wait for readiness.
	Outgoing Outgoing
	Post     HookRun
	Tests    HookRun
	// LastDeletes wait for all else to succeed.
	LastDeletes []Step
	// DeleteNamespace takes the records and the lock with it.
	DeleteNamespace []Step
}

// Removals returns the steps for the objects that leave the release.
func (c Change) Removals() []Step {
	return slices.Concat(c.Deletes, c.Outgoing.Deletes, c.LastDeletes, c.DeleteNamespace)
}

// Steps returns all the steps.
func (c Change) Steps() []Step {
	steps := slices.Concat(c.CreateNamespace, c.Folder, c.Restores, c.Writes, c.Growths(), c.Removals())
	for _, hook := range slices.Concat(c.Pre.Steps, c.Post.Steps, c.Tests.Steps) {
		steps = append(steps, hook.Start, hook.Cleanup)
	}
	return steps
}

// Where returns the steps that meet a condition.
func Where(steps []Step, condition func(Step) bool) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return !condition(step) })
}

// With returns the steps that have one of the actions.
func With(steps []Step, actions ...Action) []Step {
	return Where(steps, func(step Step) bool { return slices.Contains(actions, step.Action) })
}

// Objects returns the objects of steps.
func Objects(steps []Step) []object.Object {
	objects := make([]object.Object, len(steps))
	for i, step := range steps {
		objects[i] = step.Object
	}
	return objects
}

// Err words the steps that are refused, or returns nil if there are none.
func (c Change) Err() error {
	var lines []string
	for _, step := range With(c.Steps(), Refuse) {
		lines = append(lines, step.Key().String()+": "+step.Reason)
	}
	if len(lines) == 0 {
		return c.Unconsented()
	}
	return errors.New("nothing was changed in release " + c.Request.Release.String() + ":" + log.Lines(lines))
}

// Unreadable words the objects to write that the credentials may not read, or returns nil if there are none.
// A preview may well run with fewer rights than an update.
func (c Change) Unreadable() error {
	var lines []string
	for _, step := range c.Writes {
		if apierrors.IsForbidden(step.Live.Unread) {
			lines = append(lines, step.Key().String()+": "+step.Live.Unread.Error())
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New("nothing was changed in release " + c.Request.Release.String() + ", since these credentials can't read all of its objects:" + log.Lines(lines))
}

// Replan decides the step again, for an object that may have changed since. It never deletes data without consent.
func (s Step) Replan(live Live) Step {
	again := s.decide(live)
	again.decide = s.decide
	again.MayLinger = s.MayLinger
	again.HeldBy = s.HeldBy
	again.PodsMayLinger = s.PodsMayLinger
	again.Succeeded = s.Succeeded
	switch {
	case len(again.Unnamed) == 0:
		return again
	case again.Action == Delete:
		return again.sparing()
	}
	return again.refused("this would now delete %s, which allowDataLoss doesn't name", again.Loss())
}

func (s Step) with(action Action, format string, args ...any) Step {
	s.Action = action
	s.Reason = fmt.Sprintf(format, args...)
	return s
}

func (s Step) kept(format string, args ...any) Step {
	s.Detaches = nil
	return s.withoutLoss().with(Keep, format, args...)
}

func (s Step) refused(format string, args ...any) Step {
	return s.withoutLoss().with(Refuse, format, args...)
}

func (s Step) withoutLoss() Step {
	s.Data = nil
	s.Unnamed = nil
	s.UnknownData = nil
	s.Contents = nil
	return s
}

func (s Step) warning() Step {
	s.Warn = true
	return s
}
