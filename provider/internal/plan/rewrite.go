package plan

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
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

// Expected is Merged with the Rewritten fields as the cluster has them, unless the API server has said that they will change.
func (s Step) Expected(more ...object.Object) merge.Result {
	result := s.Merged()
	if s.rewrittenAgain != nil && !*s.rewrittenAgain {
		return result
	}
	if paths := s.Rewritten(more...); len(paths) > 0 {
		result.Object = diff.Mirror(result.Object, object.Object{Unstructured: s.Live.Whole()}, paths)
	}
	return result
}

// IsRewrittenAgain reports whether the answer to a dry run of an update has the Rewritten fields as the cluster has them.
func (s Step) IsRewrittenAgain(answer object.Object) bool {
	return tree.Equal(answer.Object, diff.Mirror(answer, object.Object{Unstructured: s.Live.Whole()}, s.Rewritten()).Object)
}

// IsNeedless reports an update of which admission would leave nothing. That takes the API server's word, since a write
// by a revision whose record was deleted looks just like a rewrite.
func (s Step) IsNeedless() bool {
	live := object.Object{Unstructured: s.Live.Whole()}
	isConfirmed := s.rewrittenAgain != nil && *s.rewrittenAgain
	if !isConfirmed || s.Action != Update || live.Unstructured == nil {
		return false
	}
	return len(merge.Patch(validate.Normalized(live).Object, validate.Normalized(s.Expected().Object).Object)) == 0
}
