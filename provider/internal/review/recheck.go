package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Recheck is what the next deploy of a release would meet. It is no part of the change that is previewed.
type Recheck struct {
	// KubeVersion is the version that the cluster was taken to run. It is empty for the cluster's own.
	KubeVersion string `json:"kubeVersion,omitempty"`
	// Error is why that deploy would fail.
	Error      string    `json:"error,omitempty"`
	Findings   []Finding `json:"findings"`
	NotChecked []string  `json:"notChecked"`
	// Steps lead from the render for the cluster's own version to the one for KubeVersion, and Diff is their text.
	Steps []Step   `json:"steps"`
	Diff  []string `json:"diff"`
}

// complete is as Release.Complete.
func (r *Recheck) complete() *Recheck {
	if r == nil {
		return nil
	}
	whole := *r
	whole.Findings = orEmpty(r.Findings)
	whole.NotChecked = orEmpty(r.NotChecked)
	whole.Steps = orEmpty(r.Steps)
	whole.Diff = orEmpty(r.Diff)
	return &whole
}

// Compare notes how two renders of a chart differ.
func (r *Recheck) Compare(masks Masks, before, after []object.Object) {
	old, next := object.Index(before), object.Index(after)
	all := maps.Clone(old)
	maps.Copy(all, next)
	for _, key := range slices.SortedFunc(maps.Keys(all), object.Compare) {
		step := plan.Step{Action: plan.Update, Object: all[key], Declared: all[key]}
		switch {
		case old[key].Unstructured == nil:
			step.Action = plan.Create
		case next[key].Unstructured == nil:
			step.Action = plan.Delete
		}
		e := newEntry(masks, step)
		if step.Action == plan.Update {
			Review{Masks: masks}.compare(e, []object.Object{old[key]})
		}
		if step.Action != plan.Update || len(e.Edits) > 0 {
			r.Steps = append(r.Steps, e.Step)
		}
	}
	r.Diff = diffLines(r.Steps)
}

// Title starts each of its messages.
func (r *Recheck) Title() string {
	if r.KubeVersion == "" {
		return "recheck"
	}
	return "recheck as Kubernetes " + r.KubeVersion
}

// Failure words the error.
func (r *Recheck) Failure() string { return r.Title() + ": the next deploy would fail: " + r.Error }

// Lines is the recheck as the terminal shows it, but for its error and its warnings.
func (r *Recheck) Lines() []log.Line {
	lines := []log.Line{{Tone: log.Heading, Text: r.Title() + ": " + r.Outcome()}}
	for _, line := range r.Diff {
		lines = append(lines, log.Line{Tone: toneOf(line), Text: line})
	}
	if len(r.NotChecked) > 0 {
		lines = append(lines, log.Line{Text: NotChecked(r.NotChecked)})
	}
	return lines
}

// Outcome says in a few words what it has found.
func (r *Recheck) Outcome() string {
	parts := []string{"nothing found"}
	switch {
	case r.Error != "":
		parts[0] = "would fail"
	case len(r.Findings) > 0:
		parts[0] = log.Plural(len(r.Findings), "warning")
	case len(r.Steps) > 0:
		parts = nil
	}
	if len(r.Steps) > 0 {
		parts = append(parts, log.Plural(len(r.Steps), "object")+" would render differently")
	}
	return strings.Join(parts, ", and ")
}
