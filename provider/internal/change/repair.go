package change

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// repair plans the undoing of drift. It runs no hook and deletes nothing.
func (p *planner) repair(c *Change) {
	if p.Offline {
		return
	}
	missing := slices.DeleteFunc(slices.Clone(p.Folder.Objects), func(o object.Object) bool { return !p.isMissing(o, p.Live[o.Key()]) })
	c.Folder = p.steps(missing, p.writeFolder)
	for _, o := range p.Target.Objects {
		switch live := p.Live[o.Key()]; {
		case p.isMissing(o, live):
			c.Writes = append(c.Writes, p.step(o, p.write))
		case live.Whole() != nil:
			if step := p.step(o, p.patch); step.Action != None {
				c.Writes = append(c.Writes, step)
			}
		}
	}
}

func (p *planner) isMissing(o object.Object, live Live) bool {
	// Such a Job deletes itself when it is done.
	expires := o.Kind() == object.Job && object.Field[any](o.Object, "spec", "ttlSecondsAfterFinished") != nil
	return live.Unread == nil && !live.present() && !expires && !p.Policy.IgnoreDrift.Exempt(o.Key(), "")
}

// patch decides about an object that may have been edited. The step's object is the live one, put right.
func (p *planner) patch(step Step) Step {
	live := step.Live.Whole()
	if !step.Live.present() || live.GetAPIVersion() != step.GetAPIVersion() {
		return step
	}
	if _, foreign := p.otherOwner(live); foreign {
		return step
	}
	// With our labels and annotations, so that an object which was replaced without them becomes ours again.
	paths, repaired := drift.Find(p.Release.Stamp(step.Declared), live, func(path string) bool {
		return slices.Contains(p.Target.Dropped[step.Key().ID()], path) || p.Policy.IgnoreDrift.Exempt(step.Key(), path)
	})
	if len(paths) == 0 {
		return step
	}
	step.Paths = paths
	step.Object = object.Object{Unstructured: &unstructured.Unstructured{Object: repaired}, Source: step.Source}
	return p.scaling(step.with(Update, "it has drifted"))
}

// Drift words the steps of a repair. It names fields but never their values, so it is safe in plain state.
func (c Change) Drift() []string {
	var lines []string
	for _, step := range slices.Concat(c.Folder, c.Writes) {
		if len(step.Paths) == 0 {
			lines = append(lines, step.Key().String()+" was deleted")
		} else {
			lines = append(lines, fmt.Sprintf("%s changed at %s", step.Key(), report.Some(step.Paths, 5)))
		}
	}
	return lines
}
