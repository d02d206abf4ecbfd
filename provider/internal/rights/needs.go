package rights

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// need is something that an operation will do to an object.
type need struct {
	verb string
	step change.Step
}

// needsOf lists what a Change can't do without. What package apply can go on without, with a warning, is left out.
// served holds the APIs that the cluster has now.
func needsOf(c change.Change, served *kube.Catalog) (needs []need) {
	add := func(step change.Step, verbs ...string) {
		for _, verb := range verbs {
			needs = append(needs, need{verb, step})
		}
	}
	put := func(step change.Step) {
		switch step.Action {
		case change.Create:
			add(step, "get", "create")
		case change.Recreate:
			add(step, "get", "delete", "create")
		case change.Update:
			if add(step, "get"); step.Writes() {
				add(step, "patch")
			}
		}
	}
	for _, step := range change.With(slices.Concat(c.CreateHome, c.Folder), change.Create) {
		// What the credentials can't see may well be there.
		if step.Live.Unread == nil || step.Kind() == object.CRD && len(served.Versions(object.DefinedKind(step.Object))) == 0 {
			add(step, "create")
		}
	}
	for _, step := range slices.Concat(change.With(c.Restores, change.Create), c.Writes) {
		put(step)
	}
	for _, hook := range slices.Concat(c.Pre.Steps, c.Post.Steps, c.Tests.Steps) {
		put(hook.Start)
		if hook.Cleanup.Action == change.Delete && hook.Hook.Deletes(object.OnSuccess) {
			add(hook.Cleanup, "delete")
		}
	}
	for _, detachment := range change.Detachments(c.Steps()) {
		add(change.Step{Object: detachment.Object}, "patch")
	}
	for _, step := range change.With(c.Removals(), change.Delete) {
		if step.Optional {
			continue
		}
		// At its turn, an object that can't be read may turn out to be one to leave.
		if step.Live.Unread == nil || step.Replan(change.Live{Unread: step.Live.Unread}).Action == change.Delete {
			add(step, "delete")
		}
	}
	return needs
}
