package plan

import (
	"cmp"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Rewritten returns the paths at which an update sends the same value as before, and admission made something else of it,
// as when a webhook raises a CPU request. more holds earlier manifests that the plan doesn't have.
//
// The chart's value is sent all the same, as Helm sends it: only admission knows what to make of it this time.
func (s Step) Rewritten(more ...object.Object) []string {
	live := object.Object{Unstructured: s.Live.Whole()}
	manifests := slices.Concat(s.merging.Before, more)
	if s.Action != Update || live.Unstructured == nil || len(manifests) == 0 {
		return nil
	}
	paths := drift.Rewritten(s.Declared, live.Unstructured)
	if len(paths) == 0 {
		return nil
	}
	sent := storedEdits(live, s.Merged().Object)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !diff.MayTouch(sent, path) })
	for i := 0; i < len(manifests) && len(paths) > 0; i++ {
		ofChart := storedEdits(manifests[i], s.Declared)
		paths = slices.DeleteFunc(paths, func(path string) bool { return diff.MayTouch(ofChart, path) })
	}
	return paths
}

func storedEdits(before, after object.Object) []diff.Edit {
	return diff.Edits(validate.Normalized(before).Object, validate.Normalized(after).Object)
}

// KnownRewrites returns those of the Rewritten paths that the API server has shown to be so, in a dry run or in its answer to
// our last write. A value that a killed run or the Helm CLI wrote looks just the same in the cluster.
func (s Step) KnownRewrites(more ...object.Object) []string {
	if s.IsAdmitted() {
		return s.Rewritten(more...)
	}
	if len(s.rewritten) == 0 {
		return nil
	}
	return slices.DeleteFunc(s.Rewritten(more...), func(path string) bool { return !slices.Contains(s.rewritten, path) })
}

// Expected is Merged with the KnownRewrites as a dry run has left them, or without one as the cluster has them.
func (s Step) Expected(more ...object.Object) merge.Result {
	result := s.Merged()
	if paths := s.KnownRewrites(more...); len(paths) > 0 {
		model := object.Object{Unstructured: cmp.Or(s.admitted.Unstructured, s.Live.Whole())}
		result.Object = diff.Mirror(result.Object, model, paths)
	}
	return result
}

// IsAdmitted reports an update with Rewritten fields that the API server has accepted in a dry run.
func (s Step) IsAdmitted() bool { return s.admitted.Unstructured != nil }

// AdmissionEdits returns what admission has made of the Rewritten fields in a dry run.
func (s Step) AdmissionEdits() []diff.Edit {
	if !s.IsAdmitted() {
		return nil
	}
	return storedEdits(s.Merged().Object, s.Expected().Object)
}

// IsNeedless reports an update of which admission would leave nothing. That takes the API server's word, since a write
// by a revision whose record was deleted looks just like a rewrite.
func (s Step) IsNeedless() bool {
	live := object.Object{Unstructured: s.Live.Whole()}
	if !s.IsAdmitted() || len(s.Rewritten()) == 0 {
		return false
	}
	return len(merge.Patch(validate.Normalized(live).Object, validate.Normalized(s.Expected().Object).Object)) == 0
}
