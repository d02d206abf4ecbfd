package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// writer decides how objects are created and updated.
type writer struct {
	*planner
	// droppedRequests holds the objects which leave the release, and by which a chart asks a controller to change others.
	droppedRequests []object.Object
	// autoscaled holds the objects that an autoscaler is aimed at.
	autoscaled map[object.Key]bool
}

func newWriter(p *planner) writer {
	w := writer{planner: p}
	w.droppedRequests = w.findDroppedRequests()
	w.autoscaled = w.findAutoscaled()
	return w
}

// write decides about an object of the target's manifest.
func (w writer) write(step Step) Step {
	step.Object = w.stamp(step.Declared)
	step.Orphaned = w.podsToRelabel(step.Declared)
	for i, manifest := range w.manifests {
		if before, ok := manifest[step.Key()]; ok && w.InEffect[i].Number != w.Target.Number {
			step.Before = append(step.Before, before)
		}
	}
	live := step.Live.Object
	if !step.Live.present() {
		return w.resuming(step.with(Create, "the chart has it"))
	}
	owner, foreign := w.otherOwner(live)
	switch {
	case w.holds(step.Key(), live), MadeByHook(w.Release, live), w.cameFromFolder(live), w.sharedFolder(step), w.isFree(step.Key(), live):
	case w.Policy.TakeOwnership:
		step.Adopts = true
	case foreign && owner != w.Predecessor:
		return step.refused("belongs to release %s: remove it from one of the charts, or set takeOwnership to move it here. "+
			"If you renamed that release's Chart, add its old name to `aliases`", owner)
	case foreign:
		return step.refused("belongs to release %s, which this one replaces: set takeOwnership to move it here", owner)
	default:
		return step.refused("already exists and belongs to no release: delete it, or set takeOwnership to adopt it")
	}
	return w.recreating(w.scaling(w.update(step, "the chart has it")))
}

func (w writer) stamp(o object.Object) object.Object {
	if o.Kind() == object.CRD {
		o = o.Annotated(map[string]string{object.InstalledBy: w.Release.String(), object.Stack: w.Stack})
	}
	return w.Release.Stamp(o)
}

// Existed returns the target's objects that are there already, and that no revision in effect made.
func (c Change) Existed() []object.Key {
	named := map[object.Key]bool{}
	for _, revision := range c.Request.InEffect {
		for _, key := range object.Keys(revision.Objects) {
			named[key] = true
		}
	}
	var keys []object.Key
	for _, step := range With(c.Writes, Update, Recreate) {
		if owner, _ := object.OwnerOf(step.Live.Object); owner != c.Request.Release || !named[step.Key()] {
			keys = append(keys, step.Key())
		}
	}
	return keys
}

// Adoptions returns the steps that take an object from someone else.
func (c Change) Adoptions() []Step {
	return Where(c.Writes, func(step Step) bool { return step.Adopts })
}

// Inherits reports an install that finds the release's own objects without their records, or takes someone else's.
func (c Change) Inherits() bool {
	return slices.ContainsFunc(With(c.Writes, Update, Recreate), func(step Step) bool {
		outlivedRecords := !c.Request.isRecorded() && !object.Kept(step.Live.Object) && !IsContainer(step.Kind())
		return step.Adopts || outlivedRecords
	})
}

// FindsOwnObjects reports objects that say they are the release's, and that no uninstall would have left.
func (c Change) FindsOwnObjects() bool {
	return slices.ContainsFunc(c.Writes, func(step Step) bool {
		if !step.Live.present() || object.Kept(step.Live.Object) || IsContainer(step.Kind()) {
			return false
		}
		owner, _ := object.OwnerOf(step.Live.Object)
		return owner == c.Request.Release
	})
}

func createNamespace(step Step) Step {
	if step.Live.present() {
		return step
	}
	return step.with(Create, "the release's records need it")
}
