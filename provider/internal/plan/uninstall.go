package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

func (op operation) uninstall(c *Change) {
	pre, post := op.events()
	// A pre-delete hook may need the release's objects, so it can't run once their removal has begun.
	if !op.Progress.Removing {
		c.Pre, c.Restores = op.deleteHooks(pre, op.Progress.Pre)
	}
	var restores []Step
	c.Post, restores = op.deleteHooks(post, op.Progress.Post)
	c.Restores = append(c.Restores, restores...)

	manifest := op.objectsInEffect()
	leftovers := op.steps(op.leftovers(object.Index(manifest)), op.remover.removeLeftover)
	op.remover.noteGoing(leftovers)
	removals := op.remover.removals(manifest)
	holders := object.Index(op.holders(removals))
	needed := map[object.Key]bool{}
	for _, hook := range c.Post.Steps {
		for _, key := range object.PodNeeds(hook.Hook.Object) {
			needed[key] = true
		}
	}

	for _, step := range removals {
		switch {
		case step.Key() == op.Release.NamespaceKey():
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
	for _, hook := range op.allHooks() {
		if _, holds := holders[hook.Key()]; holds {
			step := op.step(hook.Object, op.remover.removeLeftover)
			if slices.Contains(hook.Events, post) {
				c.LastDeletes = append(c.LastDeletes, step)
			} else {
				c.Deletes = append(c.Deletes, step)
			}
		}
	}
	if op.Policy.CRDs.Delete == Always && !op.Undo {
		for _, o := range op.Folder.Objects {
			c.LastDeletes = append(c.LastDeletes, op.remover.containerStep(o, op.remover.removeFolder))
		}
	}
}

// leftovers returns the hooks whose objects an uninstall deletes. A post-delete hook is left to its delete policy,
// since its logs are all that remains of the release.
func (op operation) leftovers(manifest map[object.Key]object.Object) []object.Object {
	return object.HookObjects(slices.DeleteFunc(op.allHooks(), func(hook object.Hook) bool {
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
func (op operation) deleteHooks(event string, finished int) (run HookRun, restores []Step) {
	if len(op.InEffect) == 0 {
		return HookRun{Event: event}, nil
	}
	revision := op.InEffect[len(op.InEffect)-1]
	missing := op.missingFor(revision, event)
	good := slices.IndexFunc(op.InEffect, func(r Revision) bool { return r.Deployed })
	if good < 0 {
		if event == "pre-delete" && len(op.hooksFor(revision, event)) > 0 {
			// The hook's rights and settings are among these, and nothing has run that it could tidy up.
			missing = append(missing, op.absent(slices.DeleteFunc(slices.Clone(revision.Objects), func(o object.Object) bool { return !order.BeforeWorkloads(o) }))...)
		}
		if len(missing) > 0 {
			return HookRun{Event: event, Skipped: "the install failed before it made " + log.Some(object.Keys(missing), 1)}, nil
		}
	} else if len(missing) > 0 && !revision.Deployed {
		revision = op.InEffect[good]
		missing = op.missingFor(revision, event)
	}
	run = op.hookRun(revision, event, finished)
	for _, lost := range object.Keys(object.OfKind(missing, object.VolumeClaim)) {
		for i, step := range run.Steps {
			if !step.Finished && slices.Contains(object.PodNeeds(step.Hook.Object), lost) {
				idle := op.step(step.Hook.Object, func(step Step) Step { return step })
				run.Steps[i] = HookStep{Hook: step.Hook, Skipped: lost.String() + ", which it mounts, is gone", Start: idle, Cleanup: idle}
			}
		}
	}
	return run, op.steps(slices.DeleteFunc(missing, MayHoldData), op.writer.write)
}

// missingFor returns the objects of a revision that the hooks of an event need, and that are not there.
func (op operation) missingFor(revision Revision, event string) []object.Object {
	hooks := op.hooksFor(revision, event)
	made := object.Index(object.HookObjects(hooks))
	needed := map[object.Key]bool{}
	for _, hook := range hooks {
		for _, key := range append(object.PodNeeds(hook.Object), object.Release{Namespace: hook.GetNamespace()}.NamespaceKey()) {
			_, madeByHook := made[key]
			needed[key] = !madeByHook
		}
	}
	all := slices.Concat(revision.Objects, object.HookObjects(revision.Hooks))
	return op.absent(slices.DeleteFunc(all, func(o object.Object) bool { return !needed[o.Key()] }))
}

func (op operation) absent(objects []object.Object) []object.Object {
	return slices.DeleteFunc(objects, func(o object.Object) bool { return op.observed(o.Key()).exists() })
}
