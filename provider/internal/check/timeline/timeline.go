// Package timeline lays an update out in turns, and shows the cluster as the chart's own steps will have left it at each.
package timeline

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Timeline is the cluster through an update. Nothing changes it once it is built.
type Timeline struct {
	// View is the cluster before the first turn.
	View *model.View
	// Entries holds the objects in the order of their turns. The hooks of other events come last.
	Entries []*Entry
	// Manifest is the first turn of the manifest, Waiting that at which it is all written, and End the last.
	Manifest, Waiting, End int
	// Ran holds the hooks that the update runs as Jobs or Pods.
	Ran []object.Hook

	versions map[schema.GroupKind]map[object.Key][]version
}

// version is an object from the end of a turn on. It has no entry once it is deleted.
type version struct {
	turn  int
	entry *Entry
}

// Before returns the cluster at the start of a turn.
func (t *Timeline) Before(turn int) Cluster { return Cluster{t, turn} }

// Keys returns those of the objects that any step writes or deletes, in no order.
func (t *Timeline) Keys() (keys []object.Key) {
	for _, ofKind := range t.versions {
		keys = slices.AppendSeq(keys, maps.Keys(ofKind))
	}
	return keys
}

// Writes reports whether any step puts an object in place.
func (t *Timeline) Writes(key object.Key) bool {
	return slices.ContainsFunc(t.versions[key.GroupKind][key], func(v version) bool { return v.entry != nil })
}

// ChangesFrom reports whether a turn, or a later one of the manifest, writes or deletes an object of some kinds.
func (t *Timeline) ChangesFrom(turn int, kinds []schema.GroupKind) bool {
	for _, kind := range kinds {
		for _, versions := range t.versions[kind] {
			if slices.ContainsFunc(versions, func(v version) bool { return v.turn >= turn && v.turn < t.Waiting }) {
				return true
			}
		}
	}
	return false
}

// IsPending reports an object that will change between now and a turn.
func (t *Timeline) IsPending(turn int, key object.Key) bool {
	if t.View.Brings(key) {
		return true
	}
	staysAsItIs := func(e *Entry) bool { return e.Key() == key && !e.IsWritten() }
	return t.Before(turn).Touched(key) && !slices.ContainsFunc(t.Entries, staysAsItIs)
}
