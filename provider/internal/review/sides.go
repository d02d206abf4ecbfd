package review

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

// sides are an object's contents before and after its step, with marks. They hold secrets.
type sides struct {
	// before is nil for a new object. Both are nil if the old one is not known, or if nothing changes.
	before, after map[string]any
	// compared says that both were known. mayDiffer is for a hook of which only the digest is, and another one.
	compared, mayDiffer bool
	// assumed says that some fields of the old one are not known, and are taken to be as in the new one.
	assumed bool
	// spared lists the paths that the chart changes and the cluster keeps.
	spared []string
}

func (r Review) isRemembered(o object.Object) bool {
	return r.Digests[o.Key().ID()] == object.Digest(o.Object)
}

// manifestsOf returns the earlier forms of a step's object that are more than names, the oldest first.
func (r Review) manifestsOf(step plan.Step) []object.Object {
	request := r.Change.Request
	switch {
	case request.Operation == plan.Repair:
		return []object.Object{step.Declared}
	case !slices.ContainsFunc(request.InEffect, func(revision plan.Revision) bool { return revision.NamesOnly }):
		return step.Before
	}
	// What is only assumed would pass for a hand edit where the live object differs.
	if old, ok := r.Deployed[step.Key()]; ok && (!old.Assumed || step.Live.Whole() == nil) {
		return []object.Object{old.Object}
	}
	return nil
}

// compare finds an entry's sides and edits. The old side is the live object where the step updates one, and else a manifest.
func (r Review) compare(e *entry, manifests []object.Object) {
	step := e.step
	key := step.Key()
	before := closest(manifests, step)
	after := step.Declared
	live := object.Object{Unstructured: step.Live.Whole()}
	againstLive := step.Action == plan.Update && live.Unstructured != nil
	switch {
	case step.Action == plan.Create:
		if key.GroupKind != object.CRD {
			e.after = r.Masks.markNew(after, after)
		}
		return
	case againstLive:
		merged := step.Expected(manifests...)
		e.spared = merged.Spared
		after = merged.Object
	case before.Unstructured == nil:
		return
	default:
		live = before
	}
	e.compared = true
	e.assumed = !againstLive && r.Deployed[key].Assumed
	if tree.Equal(live.Object, after.Object) && !r.Masks.Unknown.Has(key, "") {
		return
	}
	var ofChart []diff.Edit
	normalize := r.stored
	if againstLive {
		normalize = validate.Normalized
	}
	if againstLive && r.isRemembered(step.Declared) {
		// The step resumes the revision that the state describes.
		manifests = append(slices.Clip(manifests), step.Declared)
	}
	old := normalize(live)
	next := r.stored(after)
	knowsChartsEdits := againstLive && before.Unstructured != nil
	if knowsChartsEdits {
		ofChart = diff.Edits(content(validate.Normalized(before)), content(validate.Normalized(step.Declared)))
		droppedAgain := r.droppedAgain(step, ofChart)
		old = droppedAgain.Omit(old)
		next = droppedAgain.Omit(next)
	}
	// No manifest of this release has the object, so it may hold the secrets of another. crds/ has none.
	r.UnknownSecrets = r.UnknownSecrets || before.Unstructured == nil && e.Note != folderNote
	e.before = r.markOld(key, old, manifests)
	e.after = r.Masks.markNew(next, after)
	byChart := sets.New[string]()
	for _, edit := range ofChart {
		byChart.Insert(edit.Path)
	}
	ofAdmission := step.AdmissionEdits()
	for _, edit := range editsOf(key, e.before, e.after) {
		isCharts := byChart.Has(edit.Path) || diff.MayTouch(ofChart, edit.Path)
		hasOtherCause := isCharts || step.Adopts || diff.MayTouch(ofAdmission, edit.Path)
		edit.PutBack = knowsChartsEdits && !hasOtherCause && !hasUnknowns(edit.Edit)
		edit.Edit = r.Masks.edit(edit.Edit)
		e.Edits = append(e.Edits, edit)
	}
}

func (r Review) stored(o object.Object) object.Object {
	if r.Stored == nil {
		return validate.Normalized(o)
	}
	return r.Stored(o)
}

func hasUnknowns(e diff.Edit) bool {
	return slices.ContainsFunc(append(slices.Clip(e.Added), e.New), func(value any) bool { return diff.HasMark(value, diff.Unknown) })
}

// droppedAgain returns the fields that will be written as before, and that the API server or a webhook will rewrite as before.
func (r Review) droppedAgain(step plan.Step, ofChart []diff.Edit) diff.Fields {
	id := step.Key().ID()
	if managed.Of(step.Live.Whole()).Include(managed.Person) {
		return nil
	}
	return diff.Fields{id: slices.DeleteFunc(slices.Clone(r.Dropped[id]), func(path string) bool { return diff.MayTouch(ofChart, path) })}
}

// closest returns the earlier form of an object that the cluster is closest to. A failed revision may or may not have
// got as far as writing it.
func closest(manifests []object.Object, step plan.Step) object.Object {
	live := step.Live.Whole()
	switch {
	case len(manifests) == 0:
		return object.Object{}
	case len(manifests) == 1 || live == nil:
		return manifests[0]
	}
	distance := func(before object.Object) (contradicted, all int) {
		changes := diff.Compare(before, object.Object{Unstructured: live})
		return len(slices.DeleteFunc(slices.Clone(changes), func(c diff.Change) bool { return c.Old == nil })), len(changes)
	}
	return slices.MinFunc(manifests, func(a, b object.Object) int {
		contradictedA, allA := distance(a)
		contradictedB, allB := distance(b)
		return cmp.Or(cmp.Compare(contradictedA, contradictedB), cmp.Compare(allA, allB))
	})
}

// content returns what a reviewer cares about in an object: not the server's bookkeeping, nor ours.
func content(o object.Object) map[string]any {
	fields := object.AsStored(o).WithoutServerFields().Object
	delete(fields, "status")
	metadata := object.Field[map[string]any](fields, "metadata")
	annotations := map[string]any{}
	for name, value := range object.Field[map[string]any](metadata, "annotations") {
		if !strings.HasPrefix(name, "helmchain/") {
			annotations[name] = value
		}
	}
	metadata["annotations"] = annotations
	if metadata["labels"] == nil {
		metadata["labels"] = map[string]any{}
	}
	return fields
}

// markNew marks an object as it will be stored. written is the same without the server's defaults.
func (m Masks) markNew(stored, written object.Object) map[string]any {
	key := written.Key()
	if key.GroupKind == object.CRD && !m.hasAny(key) {
		return content(stored)
	}
	given := diff.Scalars(content(written))
	return diff.MapScalars(content(stored), func(path string, value any) any {
		mark := m.markOf(key, path)
		if given[path] == nil && mark == "" {
			mark = diff.Default
		}
		return marked(value, mark)
	})
}

// markOld marks an object as it is. Where a value may be an unknown secret, only a manifest can vouch for it.
func (r Review) markOld(key object.Key, old object.Object, manifests []object.Object) map[string]any {
	if key.GroupKind == object.CRD && !r.Masks.hasAny(key) && !r.UnknownSecrets {
		return content(old)
	}
	var vouched []map[string]any
	for _, manifest := range manifests {
		vouches := r.Masks.isSecret(key, "")
		if r.UnknownSecrets {
			vouches = manifest.Unstructured == r.Deployed[key].Unstructured || r.isRemembered(manifest)
		}
		if vouches {
			vouched = append(vouched, diff.Scalars(content(validate.Normalized(manifest))))
		}
	}
	return diff.MapScalars(content(old), func(path string, value any) any {
		switch {
		case r.Masks.isSecret(key, path), r.Masks.Generated.Has(key, path):
			return marked(value, diff.Secret)
		case skeleton.IsGap(value):
			return marked(value, diff.NotKnown)
		case !r.UnknownSecrets && !r.Masks.isNearSecret(key, path), slices.ContainsFunc(vouched, func(scalars map[string]any) bool { return scalars[path] == value }):
			return value
		}
		return marked(value, diff.Withheld)
	})
}

func marked(value any, mark diff.Mark) any {
	if mark == "" {
		return value
	}
	return diff.Marked{Value: value, As: mark}
}

// editsOf is diff.Edits, with the rules of a role compared by what they allow.
func editsOf(key object.Key, before, after map[string]any) (edits []Edit) {
	ofRules, comparable := ruleEdits(key, before, after)
	for _, edit := range diff.Edits(before, after) {
		if !comparable || !diff.Touches([]diff.Edit{edit}, "rules") {
			edits = append(edits, Edit{Edit: edit, ofSchema: key.GroupKind == object.CRD && schemaEdit.MatchString(edit.Path)})
		}
	}
	return append(edits, ofRules...)
}
