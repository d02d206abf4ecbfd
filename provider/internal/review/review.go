// Package review words a Change for the person who has to approve it. It is pure.
package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Review is a Change that makes a revision, and how to show it.
type Review struct {
	Change change.Change
	View   diff.View
	// Digests stands in for earlier objects whose records can't be read, by ID.
	Digests map[string]string
	// Folder holds the IDs in crds/ that can only be taken to be there still, for want of a cluster to ask.
	Folder []string
}

// Lines lists the objects that are added, changed and removed, with the changed fields, and the hooks that run.
func (r Review) Lines() []string {
	c := r.Change
	var objects []string
	for _, step := range c.Folder {
		if step.Action != change.None && (step.Action != change.Create || !slices.Contains(r.Folder, step.Key().ID())) {
			objects = append(objects, FolderLine(step))
		}
	}
	steps := slices.Concat(c.Writes, c.Removals())
	slices.SortFunc(steps, func(a, b change.Step) int { return object.Compare(a.Key(), b.Key()) })
	for _, step := range steps {
		if line := r.line(step); line != "" {
			objects = append(objects, line)
		}
	}
	if len(objects) == 0 {
		objects = []string{"no object changes"}
	}
	request := c.Request
	title := fmt.Sprintf("%s %s %s as revision %d:", request.Operation, request.Folder.Chart, request.Folder.Version, request.Target.Number)
	lines := append([]string{title}, objects...)
	for _, run := range []change.HookRun{c.Pre, c.Post, c.Tests} {
		for _, step := range run.Steps {
			lines = append(lines, fmt.Sprintf("%s hook: %s%s", run.Event, step.Hook.Key(), hookNote(step)))
		}
	}
	return lines
}

// FolderLine words a step for an object of crds/.
func FolderLine(step change.Step) string {
	switch step.Action {
	case change.Create:
		return "+ " + step.Key().String() + " (crds/)"
	case change.Update:
		return "~ " + step.Key().String() + " (crds/)"
	}
	return "= " + step.Key().String() + " (crds/) is left as it is: " + step.Reason
}

func hookNote(step change.HookStep) string {
	switch {
	case step.Finished:
		return " (has run)"
	case step.Start.Action == change.Keep:
		return " (is left as it is: " + step.Start.Reason + ")"
	}
	return ""
}

func (r Review) line(step change.Step) string {
	name := step.Key().String()
	// Without a cluster, there is no telling how far a failed install got.
	assumed := step.Action == change.Update && r.Change.Request.Offline && r.Change.Request.Operation == change.Install
	switch {
	case step.Action == change.Create, assumed:
		return "+ " + name
	case step.Action == change.Delete:
		return "- " + name
	case step.Action == change.Keep:
		return "= " + name + " stays, since " + step.Reason
	case step.Action == change.Recreate:
		return r.recreated(step)
	case step.Action != change.Update:
		return ""
	case step.Adopts:
		return "~ " + name + " (adopted)"
	case len(step.Before) == 0, r.Digests != nil && r.Digests[step.Key().ID()] == "":
		return "~ " + name + " (is there already)"
	}
	detail, differs := r.changes(step)
	if !differs {
		return ""
	}
	if spared := step.Merged().Spared; len(spared) > 0 {
		detail += report.Lines([]string{"but ignoreDrift or an autoscaler keeps " + report.Some(spared, 5) + " as the cluster has it"})
	}
	return "~ " + name + detail
}

func (r Review) recreated(step change.Step) string {
	line := "+- " + step.Key().String() + " is recreated, since " + step.Reason
	if step.AddsClaims() {
		line += "; its claims stay, and its pods are replaced in turn to mount the new ones"
	} else if step.Orphans {
		line += "; its pods and claims stay"
	}
	if len(step.Before) == 0 {
		return line
	}
	detail, _ := r.changes(step)
	return line + detail
}

func (r Review) changes(step change.Step) (detail string, differs bool) {
	if digest, known := r.Digests[step.Key().ID()]; known {
		return r.View.ChangesByDigest(digest, step.Declared)
	}
	return r.View.Changes(applied(step), step.Declared)
}

// applied returns the earlier form of an object that the cluster is closest to. A failed revision may or may not have
// got as far as writing it.
func applied(step change.Step) object.Object {
	live := step.Live.Whole()
	if len(step.Before) == 1 || live == nil {
		return step.Before[0]
	}
	distance := func(before object.Object) (contradicted, all int) {
		changes := diff.Compare(before, object.Object{Unstructured: live})
		return len(slices.DeleteFunc(slices.Clone(changes), func(c diff.Change) bool { return c.Old == nil })), len(changes)
	}
	return slices.MinFunc(step.Before, func(a, b object.Object) int {
		contradictedA, allA := distance(a)
		contradictedB, allB := distance(b)
		return cmp.Or(cmp.Compare(contradictedA, contradictedB), cmp.Compare(allA, allB))
	})
}

// Repairs lists the steps that undo drift.
func Repairs(c change.Change) (lines []string) {
	for _, step := range slices.Concat(c.Folder, c.Writes) {
		if len(step.Paths) == 0 {
			lines = append(lines, "+ "+step.Key().String())
		} else {
			lines = append(lines, fmt.Sprintf("~ %s at %s", step.Key(), report.Some(step.Paths, 5)))
		}
	}
	return lines
}

// Losses returns a warning for each deletion of data, and for each that is spared only for now. cause starts a sentence.
func Losses(cause string, c change.Change) (warnings []string) {
	for _, step := range c.Steps() {
		switch {
		case step.LosesData:
			warnings = append(warnings, fmt.Sprintf("data loss: %s %s, since %s", cause, step.Loss(), step.Reason))
		case len(step.DroppedClaims()) > 0:
			warnings = append(warnings, fmt.Sprintf("%s loses the claim template %s: those claims stay, but no new pod mounts their data",
				step.Key(), report.Some(step.DroppedClaims(), 5)))
		case step.Action == change.Keep && step.Warn && step.Live.Unlisted != nil:
			warnings = append(warnings, fmt.Sprintf("data loss: %s %s if it is empty; %s", cause, step.Key(), step.Reason))
		case step.Action == change.Keep && step.Warn && len(step.Live.Contents) > 0:
			warnings = append(warnings, fmt.Sprintf("keeping %s, since %s; %s it if that is gone by then", step.Key(), step.Reason, cause))
		}
	}
	return warnings
}
