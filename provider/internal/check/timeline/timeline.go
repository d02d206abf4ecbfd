// Package timeline lays an update out in turns, and shows the cluster as the chart's own steps will have left it at each.
package timeline

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	staysAsItIs := func(e *Entry) bool { return e.Key() == key && !e.isSent() }
	return t.Before(turn).Touched(key) && !slices.ContainsFunc(t.Entries, staysAsItIs)
}

// Cluster is the objects at the start of a turn. It implements admission.Cluster.
type Cluster struct {
	timeline *Timeline
	turn     int
}

// own returns an object as the chart's earlier steps have left it, if any has touched it.
func (c Cluster) own(key object.Key) (_ *unstructured.Unstructured, touched bool) {
	for _, v := range slices.Backward(c.timeline.versions[key.GroupKind][key]) {
		switch {
		case v.turn >= c.turn:
		case v.entry == nil:
			return nil, true
		default:
			return v.entry.Next().Unstructured, true
		}
	}
	return nil, false
}

// Touched reports an object that an earlier step has written or deleted.
func (c Cluster) Touched(key object.Key) bool {
	_, touched := c.own(key)
	return touched
}

// Get returns an object, or nil if it will be absent.
func (c Cluster) Get(key object.Key) (*unstructured.Unstructured, error) {
	if u, touched := c.own(key); touched {
		return u, nil
	}
	return c.timeline.View.Get(key)
}

// Has is Get for presence alone, which reads no Secret's data.
func (c Cluster) Has(key object.Key) (bool, error) {
	if u, touched := c.own(key); touched {
		return u != nil, nil
	}
	return c.timeline.View.Has(key)
}

// List returns the objects of a kind in the order of their names.
func (c Cluster) List(kind schema.GroupKind, namespace string) ([]*unstructured.Unstructured, error) {
	others, err := c.timeline.View.List(kind, namespace)
	if len(c.timeline.versions[kind]) == 0 {
		return others, err
	}
	found := map[object.Key]*unstructured.Unstructured{}
	for _, u := range others {
		found[object.KeyOf(u)] = u
	}
	for key := range c.timeline.versions[kind] {
		if u, touched := c.own(key); touched && key.Namespace == namespace {
			found[key] = u
		}
	}
	var all []*unstructured.Unstructured
	for _, key := range slices.SortedFunc(maps.Keys(found), object.Compare) {
		if found[key] != nil {
			all = append(all, found[key])
		}
	}
	return all, err
}
