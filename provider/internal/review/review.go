package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

// Review is a Change, with what it takes to describe it.
type Review struct {
	Change plan.Change
	Masks  Masks
	// Stored gives an object as the API server will store it. If nil, that is the object itself.
	Stored func(object.Object) object.Object
	// Digests has those of the objects and hooks in Pulumi's state, by ID.
	Digests map[string]string
	// Deployed holds the old side of objects and hooks whose records can't be read, as far as it is known.
	Deployed map[object.Key]skeleton.Old
	// UnknownSecrets says that the cluster may hold values of a revision whose secrets are not known.
	UnknownSecrets bool
	// UnknownLookups says that the chart has looked up something that could not be read, and may keep what it finds there.
	UnknownLookups bool
	// Dropped holds, by ID, the fields that the API server didn't keep as they were last written.
	Dropped map[string][]string
	// Folder holds the IDs in crds/ that can only be taken to be there still, for want of a cluster to ask.
	Folder []string
}

// entry is a Step with what it was made from.
type entry struct {
	Step
	step plan.Step
	// hook is nil for any other object, and due says that its event is part of the Change.
	hook *object.Hook
	due  bool
	sides
}

// Describe fills in a release's steps, risks and counts.
func (r Review) Describe(release *Release) {
	entries := slices.Concat(r.objects(), r.hooks())
	release.Risks = append(release.Risks, r.finder().risks(entries)...)
	release.NotChecked = append(release.NotChecked, r.finder().notChecked(entries)...)
	release.Risks = append(release.Risks, r.claimRisks()...)
	sortRisks(release.Risks)
	release.NotChecked = append(release.NotChecked, oldSidesNotChecked(entries)...)
	for _, e := range entries {
		release.Steps = append(release.Steps, e.Step)
		release.Counts.add(e)
	}
	release.Diff = diffLines(release.Steps)
}

func (c *Counts) add(e *entry) {
	switch action := plan.Action(e.Action); {
	case e.hook != nil:
		if e.runs() {
			c.Hooks++
		}
	case action == plan.Create:
		c.Add++
	case action == plan.Update:
		c.Change++
	case action == plan.Recreate:
		c.Recreate++
	case action == plan.Delete:
		c.Remove++
	case action != plan.Refuse:
		c.Same++
	}
}

// runs reports a hook whose pod the Change starts or waits for.
func (e *entry) runs() bool { return e.due && e.hook.Runs() && e.Note == "" }

func newEntry(masks Masks, step plan.Step) *entry {
	return &entry{step: step, Step: Step{
		Action: cmp.Or(string(step.Action), noAction), Object: masks.ref(step.Key()), Source: masks.text(step.Source), LosesData: step.LosesData(),
	}}
}

const folderNote = "(crds/)"

// objects describes the steps for all but hooks.
func (r Review) objects() (entries []*entry) {
	c := r.Change
	for _, step := range c.Folder {
		e := newEntry(r.Masks, step)
		e.Note = folderNote
		switch {
		case step.Action == plan.Create && slices.Contains(r.Folder, step.Key().ID()):
			e.Action = noAction
		case step.Action == plan.Keep:
			e.Note += " is left as it is: " + step.Reason
		case step.Action == plan.Create, step.Action == plan.Update:
			r.compare(e, nil)
			if e.compared && len(e.Edits) == 0 {
				e.Action = noAction
			}
		}
		entries = append(entries, e)
	}
	steps := slices.Concat(c.Writes, plan.With(c.Removals(), plan.Delete, plan.Keep, plan.Refuse))
	slices.SortFunc(steps, func(a, b plan.Step) int { return object.Compare(a.Key(), b.Key()) })
	for _, step := range steps {
		entries = append(entries, r.object(step))
		entries = append(entries, r.growths(step)...)
	}
	for _, e := range entries {
		e.Note = r.Masks.text(e.Note)
	}
	return entries
}

func (r Review) object(step plan.Step) *entry {
	e := newEntry(r.Masks, step)
	request := r.Change.Request
	if step.Action == plan.Update && request.Offline && request.Operation == plan.Install {
		// Without a cluster, there is no telling how far a failed install got.
		e.Action = string(plan.Create)
		e.step.Action = plan.Create
	}
	switch e.step.Action {
	case plan.Keep:
		e.Note = "stays, since " + step.Reason
	case plan.Refuse:
		e.Note = step.Reason
	case plan.Create:
		r.compare(e, nil)
	case plan.Recreate:
		r.compare(e, r.manifestsOf(step))
	case plan.Update:
		r.compare(e, r.manifestsOf(step))
		r.settle(e)
	}
	return e
}

// settle says what an update comes to where its edits don't.
func (r Review) settle(e *entry) {
	key := e.step.Key()
	digest, remembered := r.Digests[key.ID()]
	switch {
	case e.step.Adopts:
		e.Note = "(adopted)"
	case !remembered && len(e.step.Before) == 0 && r.Change.Request.Operation != plan.Repair:
		e.Note = "(is there already)"
	case len(e.Edits) > 0:
	case e.compared && !e.assumed, remembered && digest == object.Digest(e.step.Declared.Object):
		e.Action = noAction
	case r.Masks.Unknown.Has(key, ""):
		e.Note = "(may change: it depends on unknown values)"
	case r.Masks.Generated.Has(key, ""):
		e.Note = "(has generated fields)"
	default:
		e.Note = "(fields not known)"
	}
	e.spares = len(e.spared) > 0
	if e.spares {
		e.Note = strings.TrimSpace(e.Note + " (ignoreDrift or an autoscaler keeps " + log.Some(e.spared, 5) + " as the cluster has it)")
	}
}

// Finding describes a fault.
func (m Masks) Finding(f validate.Fault) Finding {
	finding := Finding{Severity: Error, Check: string(f.Check), Source: m.text(f.Source), Path: m.text(f.Path), Message: m.text(f.Detail)}
	if f.Warning {
		finding.Severity = Warning
	}
	if f.Object.Kind != "" {
		finding.Object = new(m.ref(f.Object))
	}
	return finding
}

// String is the finding as the terminal shows it.
func (f Finding) String() string {
	if f.Check == "" {
		return f.Message
	}
	fault := validate.Fault{Check: validate.Check(f.Check), Source: f.Source, Path: f.Path, Detail: f.Message}
	if f.Object != nil {
		fault.Object = f.Object.key()
	}
	return fault.String()
}

func sortRisks(risks []Risk) {
	slices.SortStableFunc(risks, func(a, b Risk) int {
		return cmp.Compare(slices.Index(riskOrder, a.Kind), slices.Index(riskOrder, b.Kind))
	})
}
