package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

func (p *planner) uninstall(c *Change) {
	pre, post := p.events()
	// A pre-delete hook may need the release's objects, so it can't run once their removal has begun.
	if !p.Progress.Removing {
		c.Pre, c.Restores = p.deleteHooks(pre, p.Progress.Pre)
	}
	var restores []Step
	c.Post, restores = p.deleteHooks(post, p.Progress.Post)
	c.Restores = append(c.Restores, restores...)

	manifest := p.objectsInEffect()
	leftovers := p.steps(p.leftovers(object.Index(manifest)), p.removeLeftover)
	p.noteGoing(leftovers)
	removals := p.removals(manifest)
	holders := object.Index(p.holders(removals))
	needed := map[object.Key]bool{}
	for _, hook := range c.Post.Steps {
		for _, key := range object.PodNeeds(hook.Hook.Object) {
			needed[key] = true
		}
	}

	for _, step := range removals {
		switch {
		case step.Key() == p.Release.NamespaceKey():
			c.DeleteNamespace = append(c.DeleteNamespace, step)
		case step.Kind() == object.Namespace, needed[step.Key()]:
			c.LastDeletes = append(c.LastDeletes, step)
		default:
			c.Deletes = append(c.Deletes, step)
		}
	}
	for _, step := range leftovers {
		delete(holders, step.Key())
		if isInTheWay(step.Declared) {
			c.Deletes = append(c.Deletes, step)
		} else {
			c.LastDeletes = append(c.LastDeletes, step)
		}
	}
	for _, hook := range p.allHooks() {
		if _, holds := holders[hook.Key()]; holds {
			step := p.step(hook.Object, p.removeLeftover)
			if slices.Contains(hook.Events, post) {
				c.LastDeletes = append(c.LastDeletes, step)
			} else {
				c.Deletes = append(c.Deletes, step)
			}
		}
	}
	if p.Policy.CRDs.Delete == Always && !p.Undo {
		for _, o := range p.Folder.Objects {
			c.LastDeletes = append(c.LastDeletes, p.containerStep(o, p.removeFolder))
		}
	}
}

// leftovers returns the hooks whose objects an uninstall deletes. A post-delete hook is left to its delete policy,
// since its logs are all that remains of the release.
func (p *planner) leftovers(manifest map[object.Key]object.Object) []object.Object {
	return object.HookObjects(slices.DeleteFunc(p.allHooks(), func(hook object.Hook) bool {
		_, inManifest := manifest[hook.Key()]
		return inManifest || slices.Contains(hook.Events, "post-delete") || isStorage(hook.Kind()) || IsContainer(hook.Kind())
	}))
}

// isInTheWay reports a leftover that has to go along with the manifest. A finished pod holds on to its volume claims,
// a custom resource needs its controller, and a webhook its backend. Post-delete hooks may still use the others.
func isInTheWay(o object.Object) bool {
	return object.Hook{Object: o}.Runs() || isCustom(o.Kind()) || o.Kind() == object.MutatingWebhook || o.Kind() == object.ValidatingWebhook
}

// deleteHooks plans the hooks of a delete event so that they can start, or leaves them out where they never could.
func (p *planner) deleteHooks(event string, finished int) (run HookRun, restores []Step) {
	if len(p.InEffect) == 0 {
		return HookRun{Event: event}, nil
	}
	revision := p.InEffect[len(p.InEffect)-1]
	missing := p.missingFor(revision, event)
	good := slices.IndexFunc(p.InEffect, func(r Revision) bool { return r.Deployed })
	if good < 0 {
		if event == "pre-delete" && len(p.hooksFor(revision, event)) > 0 {
			// The hook's rights and settings are among these, and nothing has run that it could tidy up.
			missing = append(missing, p.absent(slices.DeleteFunc(slices.Clone(revision.Objects), func(o object.Object) bool { return !order.BeforeWorkloads(o) }))...)
		}
		if len(missing) > 0 {
			return HookRun{Event: event, Skipped: "the install failed before it made " + log.Some(object.Keys(missing), 1)}, nil
		}
	} else if len(missing) > 0 && !revision.Deployed {
		revision = p.InEffect[good]
		missing = p.missingFor(revision, event)
	}
	run = p.hookRun(revision, event, finished)
	for _, lost := range object.Keys(object.OfKind(missing, object.VolumeClaim)) {
		for i, step := range run.Steps {
			if !step.Finished && slices.Contains(object.PodNeeds(step.Hook.Object), lost) {
				idle := p.step(step.Hook.Object, func(step Step) Step { return step })
				run.Steps[i] = HookStep{Hook: step.Hook, Skipped: lost.String() + ", which it mounts, is gone", Start: idle, Cleanup: idle}
			}
		}
	}
	return run, p.steps(slices.DeleteFunc(missing, MayHoldData), p.write)
}

// missingFor returns the objects of a revision that the hooks of an event need, and that are not there.
func (p *planner) missingFor(revision Revision, event string) []object.Object {
	hooks := p.hooksFor(revision, event)
	made := object.Index(object.HookObjects(hooks))
	needed := map[object.Key]bool{}
	for _, hook := range hooks {
		for _, key := range append(object.PodNeeds(hook.Object), object.Release{Namespace: hook.GetNamespace()}.NamespaceKey()) {
			_, madeByHook := made[key]
			needed[key] = !madeByHook
		}
	}
	all := slices.Concat(revision.Objects, object.HookObjects(revision.Hooks))
	return p.absent(slices.DeleteFunc(all, func(o object.Object) bool { return !needed[o.Key()] }))
}

func (p *planner) absent(objects []object.Object) []object.Object {
	return slices.DeleteFunc(objects, func(o object.Object) bool { return p.observed(o.Key()).exists() })
}
