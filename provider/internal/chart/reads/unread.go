package reads

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// reach is the nodes that one path leads to, by name and through Each.
type reach []*Node

func (r reach) isWhole() bool { return slices.ContainsFunc(r, func(n *Node) bool { return n.Whole }) }

func (r reach) hasEach() bool {
	return slices.ContainsFunc(r, func(n *Node) bool { return n.Each != nil })
}

func (r reach) step(key string) (next reach) {
	for _, n := range r {
		if named := n.Keys[key]; named != nil {
			next = append(next, named)
		}
		if n.Each != nil {
			next = append(next, n.Each)
		}
	}
	return next
}

// Reads reports whether the chart may read the value at a path.
func (n *Node) Reads(path Path) bool {
	at := reach{n}
	for _, key := range path {
		if at.isWhole() {
			return true
		}
		at = at.step(key)
	}
	return len(at) > 0
}

// Names reports whether the chart reads the last key of a path by that name, and not only among others.
func (n *Node) Names(path Path) bool {
	at := reach{n}
	for _, key := range path[:len(path)-1] {
		at = at.step(key)
	}
	return slices.ContainsFunc(at, func(parent *Node) bool { return parent.Keys[path.last()] != nil })
}

// Unread returns the outermost keys of some values that the chart never reads, sorted.
func (n *Node) Unread(given map[string]any) []Path { return reach{n}.unread(nil, given) }

func (r reach) unread(path Path, data any) (paths []Path) {
	switch {
	case len(r) == 0:
		return []Path{path}
	case r.isWhole():
		return nil
	}
	switch v := data.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			paths = append(paths, r.step(key).unread(path.child(key), v[key])...)
		}
	case []any:
		// A list that is only tested counts by its length.
		for i := 0; r.hasEach() && i < len(v); i++ {
			paths = append(paths, r.step(tree.Index(i)).unread(path.child(tree.Index(i)), v[i])...)
		}
	}
	return paths
}
