package timeline

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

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
