package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// write decides about an object of the target's manifest.
func (p *planner) write(step Step) Step {
	step.Object = p.stamp(step.Declared)
	step.Orphaned = p.strayPods(step.Declared)
	for i, manifest := range p.manifests {
		if before, ok := manifest[step.Key()]; ok && p.InEffect[i].Number != p.Target.Number {
			step.Before = append(step.Before, before)
		}
	}
	live := step.Live.Object
	if !step.Live.present() {
		return p.resuming(step.with(Create, "the chart has it"))
	}
	owner, foreign := p.otherOwner(live)
	switch {
	case p.holds(step.Key(), live), MadeByHook(p.Release, live), p.cameFromFolder(live), p.sharedFolder(step), p.isFree(step.Key(), live):
	case p.Policy.TakeOwnership:
		step.Adopts = true
	case foreign && owner != p.Predecessor:
		return step.refused("belongs to release %s: remove it from one of the charts, or set takeOwnership to move it here. "+
			"If you renamed that release's Chart, add its old name to `aliases`", owner)
	case foreign:
		return step.refused("belongs to release %s, which this one replaces: set takeOwnership to move it here", owner)
	default:
		return step.refused("already exists and belongs to no release: delete it, or set takeOwnership to adopt it")
	}
	return p.recreating(p.scaling(p.update(step, "the chart has it")))
}

func (p *planner) stamp(o object.Object) object.Object {
	if o.Kind() == object.CRD {
		o = o.Annotated(map[string]string{object.InstalledBy: p.Release.String(), object.Stack: p.Stack})
	}
	return p.Release.Stamp(o)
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

func (p *planner) createNamespace(step Step) Step {
	if step.Live.present() {
		return step
	}
	return step.with(Create, "the release's records need it")
}

// against returns the step as it must be, given that another release of the same run has designs on its object.
func (p *planner) against(step Step, rival Rival) Step {
	const howToMove = "To move it, add it to the new chart with takeOwnership and run `pulumi up` before you take it out of the old one, " +
		"or make the old Chart depend on the new"
	_, wanted := p.wanted[step.Key()]
	switch {
	case wanted && rival.Deletes:
		return step.refused("release %s deletes it in this update, with its data. %s", rival.Release, howToMove)
	case wanted && !p.Policy.TakeOwnership:
		return step.refused("belongs to release %s too: remove it from one of the charts", rival.Release)
	case step.Action != Delete || rival.Deletes:
		return step
	case rival.Precedes:
		return step.kept("it moves to release %s", rival.Release)
	case step.LosesData():
		return step.refused("release %s wants it, and this release could delete it first. %s", rival.Release, howToMove)
	}
	return step
}

// LeftTo returns a deletion as it must be if another release has asked for the object since the plan was made.
func (s Step) LeftTo(heir object.Release) Step {
	if s.LosesData() {
		return s.kept("release %s wants it", heir)
	}
	return s
}
