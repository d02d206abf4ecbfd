package timeline

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// Update is what a timeline is built from.
type Update struct {
	Draft  *draft.Draft
	Change plan.Change
	// Preceding holds the steps of an uninstall that comes first.
	Preceding []plan.Step
	// Placeholder stands for the object that will hold the new revision's record, if there is one.
	Placeholder object.Object
	// Folder has the steps that write crds/, with their whole live objects.
	Folder []plan.Step
	// Digests has those of the deployed revision's objects, by ID.
	Digests map[string]string
	// Recheck is as in check.Release.
	Recheck bool
}

// Build puts the steps of an update in the order that they are carried out.
func Build(view *model.View, u Update) *Timeline {
	t := &Timeline{View: view, versions: map[schema.GroupKind]map[object.Key][]version{}}
	b := builder{t, u.Digests, u.Recheck}
	b.delete(u.Preceding...)
	t.End++
	for _, namespace := range plan.With(u.Change.CreateNamespace, plan.Create) {
		if exists, err := t.Before(t.End).Get(namespace.Key()); exists == nil && err == nil {
			b.add(&Entry{Object: namespace.Declared, Step: namespace})
		}
	}
	t.End++
	if u.Placeholder.Unstructured != nil {
		b.add(&Entry{Object: u.Placeholder, Step: plan.Step{Action: plan.Create, Object: u.Placeholder}})
	}
	t.End++
	for _, step := range u.Folder {
		b.add(&Entry{Object: step.Declared, Step: step})
	}
	b.addHooks(u.Change.Pre)
	t.Manifest = t.End + 1
	b.addManifest(u.Draft, u.Change.Writes)
	t.End++
	b.delete(u.Change.Deletes...)
	t.Waiting = t.End + 1
	t.End++
	b.delete(u.Change.Outgoing.Deletes...)
	b.addHooks(u.Change.Post)
	b.addHooks(u.Change.Tests)
	b.addIdleHooks(u.Draft.Record.Hooks, u.Draft.Input.Policy)
	return t
}

// builder adds to the last turn of a timeline.
type builder struct {
	*Timeline
	digests map[string]string
	recheck bool
}

func (b builder) add(e *Entry) {
	e.Turn = b.End
	e.After = b.Ran
	e.digest = b.digests[e.Key().ID()]
	e.Rechecked = b.recheck && e.Step.Action == plan.Update
	b.Entries = append(b.Entries, e)
	if slices.Contains([]plan.Action{plan.Create, plan.Update, plan.Recreate}, e.Step.Action) {
		b.addVersion(e.Key(), e)
	}
}

func (b builder) delete(steps ...plan.Step) {
	for _, step := range plan.With(steps, plan.Delete) {
		b.addVersion(step.Key(), nil)
	}
}

func (b builder) addVersion(key object.Key, e *Entry) {
	if b.versions[key.GroupKind] == nil {
		b.versions[key.GroupKind] = map[object.Key][]version{}
	}
	b.versions[key.GroupKind][key] = append(b.versions[key.GroupKind][key], version{b.End, e})
}

func (b builder) addManifest(d *draft.Draft, writes []plan.Step) {
	steps := map[object.Key]plan.Step{}
	for _, step := range writes {
		steps[step.Key()] = step
	}
	stages, err := order.Install(d.Record.Objects, d.Folder.Objects)
	if err != nil {
		// A check reports that, and the others still have objects to look at.
		stages = []order.Stage{{Objects: object.Unique(d.Record.Objects)}}
	}
	for _, stage := range stages {
		for _, together := range order.Turns(stage.Objects) {
			b.End++
			for _, o := range together {
				b.add(&Entry{Object: o, Step: steps[o.Key()]})
			}
		}
	}
}

func (b builder) addHooks(run plan.HookRun) {
	for _, step := range run.Steps {
		b.End++
		b.add(&Entry{Object: step.Hook.Object, Step: step.Start, Hook: &step.Hook, Due: true, Late: len(b.Ran) > 0 || b.Waiting > 0})
		if step.Hook.Runs() {
			b.Ran = append(slices.Clip(b.Ran), step.Hook)
		}
	}
	b.End++
	for _, step := range run.Steps {
		if step.Hook.Deletes(object.OnSuccess) {
			b.delete(step.Cleanup)
		}
	}
}

// addIdleHooks adds those of other events, which meet the cluster as this update leaves it.
func (b builder) addIdleHooks(hooks []object.Hook, policy plan.Policy) {
	b.End++
	due := map[int]bool{}
	for _, e := range b.Entries {
		if e.Hook != nil {
			due[e.Hook.Index] = true
		}
	}
	for _, hook := range hooks {
		mayRun := hook.IsTest() || !policy.DisableHooks
		if mayRun && !due[hook.Index] {
			b.add(&Entry{Object: hook.Object, Hook: &hook, Late: true})
		}
	}
}
