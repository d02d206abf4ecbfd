package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// hookRun plans the hooks of an event, of which some finished on earlier tries.
func (op operation) hookRun(revision Revision, event string, finished int) HookRun {
	run := HookRun{Event: event, Revision: revision.Number}
	hooks := op.hooksFor(revision, event)
	attempt := fmt.Sprintf("%s %d-%s-%s", op.Release, op.Progress.Revision, event, op.Progress.Attempt)
	namesakes := map[object.Key]int{}
	for i, hook := range hooks {
		h := hookPlanner{operation: op, hook: hook, attempt: attempt}
		namesakes[hook.Key()]++
		if namesakes[hook.Key()] > 1 {
			h.turn = fmt.Sprint("#", namesakes[hook.Key()])
		}
		// A finished hook that doesn't run, such as a ServiceAccount, may still be needed by a later one.
		step := HookStep{Hook: hook, Finished: finished >= len(hooks) || i < finished && hook.Runs()}
		after := op.observed(hook.Key())
		if !step.Finished {
			step.Start = op.step(hook.Object, h.start)
		} else {
			step.Start = op.step(hook.Object, func(step Step) Step { return step })
		}
		if step.Start.Action == Create || step.Start.Action == Recreate {
			after = Live{Object: step.Start.Object}
		}
		step.Cleanup = op.stepOn(hook.Object, after, h.cleanup)
		run.Steps = append(run.Steps, step)
	}
	return run
}

// hookPlanner decides about one hook.
type hookPlanner struct {
	operation
	hook    object.Hook
	attempt string
	// turn tells the hook from earlier ones of the same event and name, which it replaces.
	turn string
}

func markHook(o object.Object, attempt string) object.Object {
	return o.Annotated(map[string]string{attemptAnnotation: attempt})
}

func (h hookPlanner) isOfThisAttempt(live metav1.Object) bool {
	attempt, _, _ := strings.Cut(live.GetAnnotations()[attemptAnnotation], "#")
	return attempt == h.attempt
}

func (h hookPlanner) isOfThisTurn(live metav1.Object) bool {
	return live.GetAnnotations()[attemptAnnotation] == h.attempt+h.turn
}

// replaces reports whether the chart wants the hook's earlier object out of the way. That is Helm's default.
func (h hookPlanner) replaces() bool {
	return len(h.hook.DeletePolicies) == 0 || h.hook.Deletes(object.BeforeCreation)
}

// isOurs reports an object that this release made, as a hook, or as part of an earlier manifest or crds/.
func (h hookPlanner) isOurs(live metav1.Object) bool {
	return MadeByHook(h.Release, live) || h.owns(live) || h.cameFromFolder(live)
}

// isInherited reports an object that the Helm CLI most likely made for this release, before it was adopted.
func (h hookPlanner) isInherited(live metav1.Object) bool {
	_, declared := h.earlierHooks[h.hook.Key()]
	return declared && MadeByHelmHook(live)
}

// start decides how the hook's object comes to be there.
func (h hookPlanner) start(step Step) Step {
	step.Object = markHook(step.Declared, h.attempt+h.turn)
	live := step.Live.Object
	switch {
	case !step.Live.present():
		return step.with(Create, "it is a hook")
	case step.Kind() == object.CRD:
		return h.writer.update(step, "it is a hook")
	case h.isOfThisTurn(live) && h.hook.Runs() && object.HasFailed(step.Live.content()):
		return h.deleting(step.with(Recreate, "it failed on the last try"))
	case h.isOfThisTurn(live):
		return step
	case h.hook.Runs():
		return h.rerun(step)
	case step.Kind() == object.Namespace && h.isOurs(live) && !h.owns(live):
		return h.writer.update(step, "it is a hook")
	case step.Kind() == object.Namespace:
		return step.kept("a Namespace is never deleted to make way for a hook")
	case isStorage(step.Kind()):
		return h.reuseStorage(step)
	}
	return h.reuse(step)
}

// rerun decides about a Job or a Pod that has the hook's name. Only a new one runs.
func (h hookPlanner) rerun(step Step) Step {
	live := step.Live.Object
	switch owner, foreign := h.otherOwner(live); {
	case foreign:
		return step.refused("belongs to release %s", owner)
	case h.isOurs(live), h.isInherited(live):
	case !h.replaces():
		return step.refused("it already exists, and its delete policy lacks %s: delete it", object.BeforeCreation)
	case !IsHook(live) && !h.Policy.TakeOwnership:
		return step.refused("it already exists, and no hook made it: delete it, or set takeOwnership to replace it")
	}
	return h.deleting(step.with(Recreate, "the hook runs again"))
}

// reuse decides about an object that has the name of a hook which is only created, such as a Secret.
func (h hookPlanner) reuse(step Step) Step {
	live := step.Live.Object
	// A custom resource may be something that runs, and then only a new one does.
	ours := h.isOurs(live) || isCustom(step.Kind()) && h.isInherited(live)
	kept := isKept(step)
	switch owner, foreign := h.otherOwner(live); {
	case foreign:
		return step.kept("it belongs to release %s", owner).warning()
	case !ours && !IsHook(live) && !h.Policy.TakeOwnership:
		return step.kept("it was there before the hook, and no hook made it; takeOwnership overwrites it").warning()
	case !h.replaces() && (kept || !ours):
		return step.kept("it is there already, and its delete policy lacks %s", object.BeforeCreation)
	case !ours:
		step.Object = markHook(step.Declared, shared)
	}
	var paths []string
	if h.Operation == Install && h.Target.Generated != nil {
		paths = h.Target.Generated()[step.Key().ID()]
	}
	generated := len(paths) > 0
	if generated && step.Live.Whole() != nil {
		// What has been running on a generated password must go on finding it.
		step.Object = diff.Carry(step.Object, object.Object{Unstructured: step.Live.Whole()}, paths)
	}
	data := MayHoldData(step.Declared)
	// Only an upgrade or an uninstall that the chart tells to replace its own hook may lose what the object holds.
	sparesData := h.Operation == Install || h.Undo || !h.replaces() || h.owns(live) || h.cameFromFolder(live)
	installKeeps := generated || h.Operation == Install && step.Kind() == object.Secret
	switch {
	case !kept && h.isFixed(step):
	case !ours, kept, installKeeps, data && sparesData:
		return h.writer.update(step, "it is there already")
	}
	return h.deleting(step.with(Recreate, "the hook's delete policy replaces it"))
}

// isFixed reports a built-in object that no update can make what the hook says.
func (h hookPlanner) isFixed(step Step) bool {
	live := step.Live.Whole()
	return live != nil && !isCustom(step.Kind()) && h.writer.isImmutable(h.writer.update(step, "").Merged().Object, nil, live)
}

// reuseStorage decides about a volume claim or a volume that has the hook's name.
func (h hookPlanner) reuseStorage(step Step) Step {
	live := step.Live.Object
	ours := MadeByHook(h.Release, live) || h.isInherited(live)
	before, declared := h.earlierHooks[step.Key()]
	changed := declared && !reflect.DeepEqual(before.Object.Object["spec"], step.Declared.Object["spec"])
	// Its spec is immutable, and may well be why it never bound.
	mended := changed && object.Field[string](step.Live.content(), "status", "phase") == "Pending"
	// Helm's default policy doesn't count: few who rely on it mean to lose a volume on each upgrade.
	scratch := h.hook.Deletes(object.BeforeCreation) && h.Operation != Install && !h.isMounted(step.Key())
	mayGo := ours && !h.Undo && !object.Kept(live)
	if mayGo && (mended || scratch) {
		return h.deletingScratch(step.with(Recreate, "the hook's delete policy replaces it"))
	}
	return step.kept("it may hold data")
}

// deletingScratch is deleting, for a hook whose delete policy says that it is not meant to last. A claim is then no data.
func (h hookPlanner) deletingScratch(step Step) Step {
	if step.Kind() == object.VolumeClaim {
		return step.withoutLoss()
	}
	return h.deleting(step)
}

// isMounted reports a claim that a workload uses, or a hook whose pod stays. Its deletion would never finish.
func (x *index) isMounted(claim object.Key) bool {
	users := x.objectsInEffect()
	for _, hook := range x.allHooks() {
		if !hook.Deletes(object.OnSuccess) {
			users = append(users, hook.Object)
		}
	}
	return slices.ContainsFunc(users, func(o object.Object) bool { return slices.Contains(object.PodNeeds(o), claim) })
}

// cleanup decides about the hook's object once its delete policy asks for it to go. As in Helm, a CRD never does.
func (h hookPlanner) cleanup(step Step) Step {
	asked := h.hook.Deletes(object.OnSuccess) || h.hook.Deletes(object.OnFailure)
	ours := step.Live.exists() && MadeByHook(h.Release, step.Live.Object)
	if !asked || !ours || step.Kind() == object.CRD {
		return step
	}
	const why = "the hook's delete policy removes it"
	transient := h.isOfThisAttempt(step.Live.Object)
	switch {
	case h.hook.Runs():
		step = step.with(Delete, why)
	case step.Key() == h.Release.NamespaceKey():
		return step.kept("it holds the release's records")
	case !transient && MayHoldData(step.Declared) && (h.Undo || !h.hook.Deletes(object.OnSuccess)):
		return step.kept("it was there before this attempt")
	default:
		step = h.remover.delete(step, why)
	}
	// What this very operation made for its own use is no loss.
	if transient || step.Action != Delete {
		return step.withoutLoss()
	}
	return h.deletingScratch(step)
}
