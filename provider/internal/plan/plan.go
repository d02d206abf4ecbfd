package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// planner is a Request, indexed.
type planner struct {
	Request
	// manifests holds the objects of each revision in effect, and earlierHooks the newest form of their hooks.
	manifests    []map[object.Key]object.Object
	earlierHooks map[object.Key]object.Hook
	// wanted holds the target's objects.
	wanted map[object.Key]object.Object
	// autoscaled holds the objects that an autoscaler is aimed at.
	autoscaled map[object.Key]bool
	// going holds what the Change deletes, and so what a CRD or a Namespace will no longer hold at its turn.
	going map[object.Key]Live
	// dependents holds the objects that must outlive their owners.
	dependents []object.Object
}

// Make decides what becomes of each object.
func Make(request Request) Change {
	p := &planner{Request: request, earlierHooks: map[object.Key]object.Hook{}, going: map[object.Key]Live{}}
	p.Target.Objects = object.Unique(p.Target.Objects)
	p.wanted = object.Index(p.Target.Objects)
	p.autoscaled = p.findAutoscaled()
	p.dependents = p.Dependents()
	for _, revision := range p.InEffect {
		p.manifests = append(p.manifests, object.Index(revision.Objects))
		for _, hook := range revision.Hooks {
			p.earlierHooks[hook.Key()] = hook
		}
	}
	c := Change{Request: request}
	switch p.Operation {
	case Repair:
		p.repair(&c)
	case Uninstall:
		p.uninstall(&c)
	default:
		p.revise(&c)
	}
	return c
}

// revise plans a new revision, or the rest of one that was interrupted.
func (p *planner) revise(c *Change) {
	if p.createsNamespace() {
		c.CreateNamespace = []Step{p.step(p.Release.NewNamespace(), p.createNamespace)}
	}
	if !p.Undo {
		c.Folder = p.steps(p.Folder.Objects, p.writeFolder)
	}
	pre, post := p.events()
	c.Pre = p.hookRun(p.Target, pre, p.Progress.Pre)
	c.Writes = p.steps(p.Target.Objects, p.write)
	c.Post = p.hookRun(p.Target, post, p.Progress.Post)
	c.Tests = p.hookRun(p.Target, object.TestEvent, p.Progress.Tests)

	stays := object.Index(slices.Concat(p.Folder.Objects, p.Target.Objects, object.HookObjects(p.hooksToRun(p.Target))))
	dropped := slices.DeleteFunc(p.objectsInEffect(), func(o object.Object) bool { return stays[o.Key()].Unstructured != nil })
	deletes := p.removals(dropped)
	deletes = append(deletes, p.steps(p.holders(deletes), p.removeLeftover)...)
	deletes = p.freeClaims(deletes)
	c.Deletes = deletes
	if p.Policy.Atomic && !p.Undo {
		c.Deletes, c.LastDeletes = dataLast(deletes)
	}
}

// dataLast holds back the deletions that a rollback could not make good, and those that must follow them.
func dataLast(deletes []Step) (first, last []Step) {
	needsController := func(step Step) bool {
		return step.LosesData() && isCustom(step.Kind()) && len(step.Live.Object.GetFinalizers()) > 0
	}
	switch {
	case !slices.ContainsFunc(deletes, Step.LosesData):
		return deletes, nil
	case slices.ContainsFunc(deletes, needsController):
		return nil, deletes
	}
	for _, step := range deletes {
		if step.LosesData() || IsContainer(step.Kind()) {
			last = append(last, step)
		} else {
			first = append(first, step)
		}
	}
	return first, last
}

// objectsInEffect returns the newest form of each object that a revision in effect has.
func (p *planner) objectsInEffect() []object.Object {
	var objects []object.Object
	seen := map[object.Key]bool{}
	for _, revision := range slices.Backward(p.InEffect) {
		for _, o := range object.Unique(revision.Objects) {
			if !seen[o.Key()] {
				seen[o.Key()] = true
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// decision makes the step for an object. It is given one that has the object and what the cluster holds, and no action.
type decision func(Step) Step

func (p *planner) steps(objects []object.Object, decide decision) []Step {
	steps := make([]Step, len(objects))
	for i, o := range objects {
		steps[i] = p.step(o, decide)
	}
	return steps
}

func (p *planner) step(o object.Object, decide decision) Step {
	return p.stepOn(o, p.observed(o.Key()), decide)
}

func (p *planner) stepOn(o object.Object, live Live, decide decision) Step {
	with := func(live Live) Step { return p.detaching(decide(Step{Object: o, Declared: o, Live: live})) }
	step := with(live)
	if rival, ok := p.Rivals[o.Key()]; ok {
		step = p.against(step, rival)
	}
	step = p.guard(step)
	step.decide = func(live Live) Step { return p.guard(with(live)) }
	return step
}

// observed returns what the cluster holds. Where it can't say, the revisions in effect are taken at their word.
func (p *planner) observed(key object.Key) Live {
	live := p.Live[key]
	if !p.Offline && live.Unread == nil || live.exists() {
		return live
	}
	for _, manifest := range p.manifests {
		if o, ok := manifest[key]; ok {
			live.Object = p.Release.Stamp(o)
		}
	}
	if hook, ok := p.earlierHooks[key]; ok && !live.exists() && p.hasLeftObject(hook) {
		live.Object = p.markHook(hook.Object, p.Release.String()+" earlier")
	}
	if p.Operation == Uninstall && slices.Contains(object.Keys(p.Folder.Objects), key) {
		live.Object = key.Stub().Annotated(map[string]string{object.InstalledBy: p.Release.String()})
	}
	return live
}

// hasLeftObject reports whether a hook of a revision in effect has run, and not been cleaned up.
func (p *planner) hasLeftObject(hook object.Hook) bool {
	for _, current := range p.Target.Hooks {
		// Pulumi's state has a hook's name, and none of its annotations.
		if current.Key() == hook.Key() && len(hook.Events) == 0 {
			hook = current
		}
	}
	return !hook.Deletes(object.OnSuccess) && (len(hook.Events) == 0 || slices.ContainsFunc(hook.Events, object.IsDeployEvent))
}
