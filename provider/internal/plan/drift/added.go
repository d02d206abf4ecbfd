package drift

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// kubectlsNotes are the annotations that kubectl writes for its own use.
var kubectlsNotes = []string{"kubectl.kubernetes.io/last-applied-configuration", "kubectl.kubernetes.io/restartedAt", "kubernetes.io/change-cause"}

// additions notes what people have put at a place where the chart has nothing, or a placeholder.
func (w *walker) additions(p place) {
	switch {
	case p.live == nil, isBookkeeping(p), tree.Equal(p.live, p.stored):
	case p.inPiece && p.wanted == nil && w.Stored != nil:
		// It is no default, so the piece is not the chart's any more.
		w.changed(p)
	case !p.by.Include(managed.Person):
	case len(mapOf(p.live)) > 0:
		for name := range mapOf(p.live) {
			w.additions(p.field(name))
		}
	case p.by.ListKeys() != nil, p.by.IsSet():
		w.addedItems(p, func(any) bool { return false })
	case !p.by.Include(managed.Helm):
		w.note(Change{Path: p.path, Cause: Added, By: p.by.Managers(), Left: true})
	}
}

// addedItems is additions for the items of a live list that are not the chart's.
func (w *walker) addedItems(p place, isCharts func(item any) bool) {
	if !p.by.Include(managed.Person) {
		return
	}
	for i, item := range listOf(p.live) {
		inner := place{path: p.path + tree.Label(item, i), live: item, by: p.by.Item(item)}
		switch {
		case isCharts(item):
		case inner.by.AreOnly(managed.Person):
			w.note(Change{Path: inner.path, Cause: Added, By: inner.by.Managers(), Left: true})
		default:
			w.additions(inner)
		}
	}
}

func isBookkeeping(p place) bool {
	ofServer := p.path == "status" || p.path == "metadata."+p.name && p.name != "labels" && p.name != "annotations"
	return ofServer || slices.Contains(kubectlsNotes, p.name)
}
