package skeleton

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Old is the old side of an object, as far as it is known without a cluster.
type Old struct {
	// Object may have gaps, each of which differs from what the new side has there.
	object.Object
	// Assumed says that some fields can't be compared. Object has those as the new side does, so that they are no change.
	Assumed bool
}

// Doubt says which differences between a deployed object and a render of its inputs may come from the cluster.
// The others are edits to the chart.
type Doubt int

// The doubts, from the least.
const (
	NoDoubt Doubt = iota
	// DoubtsFreeText is for a chart that looks up ConfigMaps.
	DoubtsFreeText
	DoubtsAll
)

// Evidence is what there is to go by for one object.
type Evidence struct {
	Skeleton Skeleton
	// Again is the object as the deployed inputs render it now, or empty. Next is the new side.
	Again, Next object.Object
	// Generated holds the paths at which Next differs on every render.
	Generated []string
	// LookedUp holds those that may have been made from what a lookup found, whatever the Doubt.
	LookedUp []string
	Doubt    Doubt
}

// Recall returns the old side, which is empty without a skeleton.
func (e Evidence) Recall() Old {
	if e.Again.Unstructured == nil {
		e.Again = e.Next
	}
	return e.oldSide(Restore(e.Skeleton, e.Again, e.Next))
}

// Infer is Recall for an object with no skeleton, whose Again is from the very chart that was deployed. The texts of that
// stay gaps, since nothing says which of them are secret where they differ from the deployed ones.
func (e Evidence) Infer() Old {
	if e.Again.Unstructured == nil {
		return Old{}
	}
	old := e.oldSide(Restore(Of(e.Again), e.Next))
	old.Assumed = true
	return old
}

func (e Evidence) oldSide(deployed object.Object) Old {
	if deployed.Unstructured == nil {
		return Old{}
	}
	r := reconciler{Evidence: e}
	content := r.reconcile("", deployed.Object, object.AsStored(e.Again).Object, object.AsStored(e.Next).Object)
	return Old{objectOf(content), r.assumed}
}

type reconciler struct {
	Evidence
	assumed bool
}

// reconcile returns the deployed form of a part, but the new one where only the lack of a cluster sets them apart.
func (r *reconciler) reconcile(path string, deployed, again, next any) any {
	if tree.Equal(deployed, next) {
		return deployed
	}
	isGenerated := slices.Contains(r.Generated, path)
	_, isText := next.(string)
	// A custom resource's field is left out whole, and nothing says which of its parts are new.
	isOpaque := IsGap(deployed) && next != nil && !isText
	if isGenerated || isOpaque || r.isDoubted(path, deployed) && tree.Equal(again, next) {
		r.assumed = true
		return next
	}
	switch was := deployed.(type) {
	case map[string]any:
		if now, isMap := next.(map[string]any); isMap {
			rendered, _ := again.(map[string]any)
			return r.reconcileParts(func(name string) string { return tree.Field(path, name) }, was, rendered, now)
		}
	case []any:
		if now, isList := next.([]any); isList {
			rendered, _ := again.([]any)
			return r.reconcileItems(path, was, rendered, now)
		}
	}
	return deployed
}

func (r *reconciler) isDoubted(path string, deployed any) bool {
	if slices.ContainsFunc(r.LookedUp, func(outer string) bool { return tree.Within(path, outer) }) {
		return true
	}
	return r.Doubt == DoubtsAll || r.Doubt == DoubtsFreeText && IsGap(deployed)
}

func (r *reconciler) reconcileParts(pathOf func(string) string, deployed, again, next map[string]any) map[string]any {
	parts := map[string]any{}
	for name, part := range deployed {
		if kept := r.reconcile(pathOf(name), part, again[name], next[name]); kept != nil || part == nil {
			parts[name] = kept
		}
	}
	for name, part := range next {
		if _, had := deployed[name]; !had {
			if assumed := r.reconcile(pathOf(name), nil, again[name], part); assumed != nil {
				parts[name] = assumed
			}
		}
	}
	return parts
}

func (r *reconciler) reconcileItems(path string, deployed, again, next []any) []any {
	parts := r.reconcileParts(func(label string) string { return path + label }, byLabel(deployed), byLabel(again), byLabel(next))
	items := []any{}
	for _, label := range slices.Concat(tree.Labels(deployed), tree.Labels(next)) {
		if item, present := parts[label]; present {
			items = append(items, item)
			delete(parts, label)
		}
	}
	return items
}

func byLabel(items []any) map[string]any {
	labelled := make(map[string]any, len(items))
	for i, label := range tree.Labels(items) {
		labelled[label] = items[i]
	}
	return labelled
}
