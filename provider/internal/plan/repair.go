package plan

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// repairer compares live objects with their manifests, and decides which changes are put back.
type repairer struct {
	*planner
	writer writer
}

// repairReads is Reads for a repair. Without its chart, crds/ is only names.
func (r Request) repairReads() (whole, heads []object.Object) {
	whole = slices.Concat(r.Target.Objects, r.lastingHooks())
	if r.Folder.Chart == "" {
		return whole, r.Folder.Objects
	}
	return slices.Concat(whole, r.Folder.Objects), nil
}

// lastingHooks returns the target's hooks that are only created, and then stay.
func (r Request) lastingHooks() []object.Object {
	hooks := slices.DeleteFunc(slices.Clone(r.Target.Hooks), func(hook object.Hook) bool {
		return hook.Runs() || hook.Deletes(object.OnSuccess) || !slices.ContainsFunc(hook.Events, object.IsDeployEvent)
	})
	return object.Unique(object.HookObjects(hooks))
}

// repair plans the undoing of drift. It runs no hook and deletes nothing.
func (op operation) repair(c *Change) {
	if op.Offline {
		return
	}
	folder := slices.DeleteFunc(slices.Clone(op.Folder.Objects), func(o object.Object) bool {
		return !op.repairer.isMissing(o, op.Live[o.Key()]) && !op.repairer.isComparableFolder(o)
	})
	c.Folder = With(op.steps(folder, op.folder.writeFolder), Create, Update)
	for _, o := range slices.Concat(op.Target.Objects, op.repairer.hooksInPlace()) {
		if op.repairer.isMissing(o, op.Live[o.Key()]) {
			c.Writes = append(c.Writes, op.step(o, op.writer.write))
		} else if step := op.step(o, op.repairer.patch); step.Action != None {
			c.Writes = append(c.Writes, step)
		}
	}
}

func (r repairer) isMissing(o object.Object, live Live) bool {
	// Such a Job deletes itself when it is done.
	expires := o.Kind() == object.Job && object.Field[any](o.Object, "spec", "ttlSecondsAfterFinished") != nil
	return live.Unread == nil && !live.present() && !expires && !r.Policy.IgnoreDrift.Exempt(o.Key(), "")
}

// hooksInPlace returns the lasting hooks whose objects the cluster has. One that is gone is no drift.
func (r repairer) hooksInPlace() []object.Object {
	return slices.DeleteFunc(r.lastingHooks(), func(o object.Object) bool {
		_, templated := r.wanted[o.Key()]
		return templated || !r.Live[o.Key()].present() || !MadeByHook(r.Release, r.Live[o.Key()].Object)
	})
}

// isComparableFolder reports an object of crds/ that was read whole, and was written from the chart's own copy.
func (r repairer) isComparableFolder(o object.Object) bool {
	live := r.Live[o.Key()]
	return live.present() && live.Whole() != nil && !r.owns(live.Object) && hasCopy(o, live.Object)
}

// patch decides about an object that may have been edited. The step's object is the live one, put right.
func (r repairer) patch(step Step) Step {
	if repair, changes := r.compare(step); len(drift.Repairs(changes)) > 0 {
		return r.writer.scaling(repair.with(Update, "it has drifted"))
	}
	return step
}

// compare returns the changes to a step's object, and the step as it would put them right.
func (r repairer) compare(step Step) (Step, []drift.Change) {
	live := step.Live.Whole()
	key := step.Key()
	if !step.Live.present() || live == nil || live.GetAPIVersion() != step.GetAPIVersion() {
		return step, nil
	}
	if _, foreign := r.otherOwner(live); foreign {
		return step, nil
	}
	wanted := step.Declared
	if _, templated := r.wanted[key]; templated {
		// With our labels and annotations, so that an object which was replaced without them becomes ours again.
		wanted = r.Release.Stamp(wanted)
	}
	in := drift.Input{Wanted: wanted, Stored: validate.Stored(wanted), Live: live, Exempt: r.Policy.IgnoreDrift.For(key), Leaves: r.leaves(step)}
	changes, repaired := drift.Find(in)
	// Where nothing is put back, what has no author may never have been stored.
	changes = slices.DeleteFunc(changes, func(c drift.Change) bool { return c.Left && len(c.By) == 0 })
	step.Paths = drift.Repairs(changes)
	if len(step.Paths) == 0 {
		return step, changes
	}
	step.Object = object.Object{Unstructured: &unstructured.Unstructured{Object: repaired}, Source: step.Source}
	step.merging = merge.Input{Wanted: wanted, Before: []object.Object{wanted}, Live: live, Exempt: in.Exempt, Judge: r.writer.judge(step)}
	if settled := step.Merged(); !tree.Equal(settled.Object.Object, repaired) {
		changes = asSettled(changes, in, settled)
		step.Paths = drift.Repairs(changes)
	}
	return step, changes
}

// asSettled corrects the changes for a repair that met a conflict: an addition may have given way, and a field that a
// controller replaced with another stays out.
func asSettled(changes []drift.Change, in drift.Input, settled merge.Result) []drift.Change {
	in.Live = settled.Unstructured
	after, _ := drift.Find(in)
	return slices.DeleteFunc(changes, func(c drift.Change) bool {
		if c.Left {
			return slices.ContainsFunc(settled.Overruled, func(path string) bool { return tree.Overlap(path, c.Path) })
		}
		return slices.Contains(drift.Repairs(after), c.Path)
	})
}

// leaves returns the test for the changes to a step's object that a repair only reports.
func (r repairer) leaves(step Step) func(drift.Change) bool {
	all := sync.OnceValue(func() bool { return r.mayOnlyReport(step) })
	return func(c drift.Change) bool {
		neverKept := slices.ContainsFunc(r.Target.Dropped[step.Key().ID()], func(path string) bool { return tree.Within(c.Path, path) })
		// A repair runs no hook, so nothing would write again what a hook's script has written.
		byHook := slices.ContainsFunc(c.By, managed.IsLibrary) && r.hookMayChange(step.Object)
		return r.SparesEdits || neverKept || byHook || all()
	}
}

// mayOnlyReport reports an object of crds/ or of a hook that is not ours to put right.
func (r repairer) mayOnlyReport(step Step) bool {
	if _, templated := r.wanted[step.Key()]; templated {
		return false
	}
	if !slices.Contains(object.Keys(r.lastingHooks()), step.Key()) {
		// Someone may have applied a newer CRD, whose instances would lose fields to the chart's copy.
		narrows := step.Kind() == object.CRD && len(validate.CRDChange(step.Declared, step.Live.Whole())) > 0
		return narrows || r.Policy.CRDs.Upgrade == Never || isFromAPerson(step.Live.Object)
	}
	return !r.isOfTarget(step.Live.Object) || r.hookMayChange(step.Object)
}

// isOfTarget reports a hook's object that the target revision wrote. What an earlier one wrote may have been different.
func (r repairer) isOfTarget(live metav1.Object) bool {
	return strings.HasPrefix(live.GetAnnotations()[attemptAnnotation], fmt.Sprintf("%s %d-", r.Release, r.Target.Number))
}

// hookMayChange reports an object that the pod of a hook has the right to change, as when it stores a password there.
func (r repairer) hookMayChange(o object.Object) bool {
	rights := access.Of(slices.Concat(r.Target.Objects, object.HookObjects(r.Target.Hooks)))
	resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	return slices.ContainsFunc(r.Target.Hooks, func(hook object.Hook) bool {
		account, named := access.AccountOf(hook.Object)
		hasRun := hook.Runs() && slices.ContainsFunc(hook.Events, object.IsDeployEvent)
		return hasRun && named && account.Name != "default" && rights.MayChange(hook.Object, o.Key(), resource.Resource)
	})
}

// Dropped returns the fields that would pass for drift in an object just as the step has left it.
func Dropped(s Step, stored *unstructured.Unstructured) []string {
	changes, _ := drift.Find(drift.Input{Wanted: s.Declared, Stored: validate.Stored(s.Declared), Live: stored, Exempt: s.merging.Exempt})
	return drift.Repairs(changes)
}
