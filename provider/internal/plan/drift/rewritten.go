package drift

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Rewritten returns the paths at which a live object differs from its manifest, though Helm was the last to write there.
// The API server notes who writes a field before admission mutates it, so that is how the work of a webhook looks.
func Rewritten(wanted object.Object, live *unstructured.Unstructured) []string {
	w, _ := walk(Input{Wanted: wanted, Live: live})
	slices.Sort(w.rewritten)
	return w.rewritten
}

// noteRewritten is for a value that Helm wrote, and that the cluster has in another form.
func (w *walker) noteRewritten(p place) {
	// An older CRD may have had no place for what is missing, and this update may bring one that has.
	mayBePruned := !object.BuiltIn(w.Wanted.Kind().Group) && Covers(p.live, p.wanted)
	if !mayBePruned {
		w.rewritten = append(w.rewritten, p.path)
	}
}

// noteRemoved is for a value that is missing. Whoever else removes one takes it out of Helm's managedFields too.
func (w *walker) noteRemoved(outer place, path string, by managed.Owners) {
	if !outer.by.IsAtomic() && outer.live != nil && by.AreOnly(managed.Helm) {
		w.rewritten = append(w.rewritten, path)
	}
}
