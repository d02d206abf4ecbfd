package rbac

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// need is something that an operation will do to an object.
type need struct {
	verb string
	step plan.Step
}

// needsOf lists what a Change can't do without. What package apply can go on without, with a warning, is left out.
// served holds the APIs that the cluster has now.
func needsOf(c plan.Change, served *kube.Catalog) (needs []need) {
	add := func(step plan.Step, verbs ...string) {
		for _, verb := range verbs {
			needs = append(needs, need{verb, step})
		}
	}
	put := func(step plan.Step) {
		switch step.Action {
		case plan.Create:
			add(step, "get", "create")
		case plan.Recreate:
			add(step, "get", "delete", "create")
		case plan.Update:
			if add(step, "get"); step.Writes() {
				add(step, "patch")
			}
		}
	}
	for _, step := range plan.With(slices.Concat(c.CreateNamespace, c.Folder), plan.Create) {
		// What the credentials can't see may well be there.
		if step.Live.Unread == nil || step.Kind() == object.CRD && len(served.Versions(object.DefinedKind(step.Object))) == 0 {
			add(step, "create")
		}
	}
	for _, step := range slices.Concat(plan.With(c.Restores, plan.Create), c.Writes) {
		put(step)
	}
	for _, hook := range slices.Concat(c.Pre.Steps, c.Post.Steps, c.Tests.Steps) {
		put(hook.Start)
		if hook.Cleanup.Action == plan.Delete && hook.Hook.Deletes(object.OnSuccess) {
			add(hook.Cleanup, "delete")
		}
	}
	for _, step := range c.Growths() {
		if !step.Optional {
			add(step, "get", "patch")
		}
	}
	for _, detachment := range plan.Detachments(c.Steps()) {
		add(plan.Step{Object: detachment.Object}, "patch")
	}
	for _, step := range plan.With(c.Removals(), plan.Delete) {
		if step.Optional {
			continue
		}
		// At its turn, an object that can't be read may turn out to be one to leave.
		if step.Live.Unread == nil || step.Replan(plan.Live{Unread: step.Live.Unread}).Action == plan.Delete {
			add(step, "delete")
		}
	}
	return needs
}
