package merge

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// null stands in a node for a field that is there and has no value. One that is absent is nil.
type null struct{}

// node is one place in an object, in each of the object's forms.
type node struct {
	path, name   string
	wanted, live any
	// before has a value for each earlier manifest, the oldest first.
	before []any
	by     managed.Owners
	shape  shape
}

func fieldOf(value any, name string) any {
	fields, _ := value.(map[string]any)
	found, has := fields[name]
	if has && found == nil {
		return null{}
	}
	return found
}

func (n node) field(name string) node {
	live, _ := n.live.(map[string]any)
	inner := node{
		path: tree.Field(n.path, name), name: name,
		wanted: fieldOf(n.wanted, name), live: live[name], by: n.by.FieldIn(n.live, name), shape: n.shape.field(name),
	}
	for _, before := range n.before {
		inner.before = append(inner.before, fieldOf(before, name))
	}
	if inner.shape.goType == nil && listOf(inner.live) != nil && inner.by.Include(^managed.Helm) {
		// managedFields shows the keys that a CRD has declared. A list that is ours alone is written whole, as Helm does.
		inner.shape.keys = inner.by.ListKeys()
		inner.shape.merges = inner.shape.keys != nil
	}
	return inner
}

// item returns the node of a list's item. find picks its counterpart from another form of the list.
func (n node) item(label string, wanted any, find func(list []any) any) node {
	inner := node{path: n.path + label, wanted: wanted, live: find(listOf(n.live)), shape: n.shape.item()}
	inner.by = n.by.Item(inner.live)
	for _, before := range n.before {
		inner.before = append(inner.before, find(listOf(before)))
	}
	return inner
}

func namesOf(a, b map[string]any) sets.Set[string] { return sets.KeySet(a).Union(sets.KeySet(b)) }

func listOf(value any) []any {
	list, _ := value.([]any)
	return list
}

func isSet(value any) bool { return value != nil && value != null{} }

// was returns the value that was last written. An attempt that failed counts only if the cluster shows that it got here.
func (n node) was() any {
	for i, before := range slices.Backward(n.before) {
		if i == 0 || isSet(before) && drift.Covers(before, n.live) {
			return before
		}
	}
	return nil
}

// isAsWritten reports that the value which was last written is the one that is wanted now.
func (n node) isAsWritten() bool { return tree.Equal(n.was(), n.wanted) }

// isUnchanged reports that every earlier manifest has the value that is wanted now.
func (n node) isUnchanged() bool {
	return len(n.before) > 0 && !slices.ContainsFunc(n.before, func(before any) bool { return !tree.Equal(before, n.wanted) })
}
