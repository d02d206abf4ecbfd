package merge

import (
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
)

// placed is an item of the merged list, and its index in the live one, or -1.
type placed struct {
	item any
	at   int
}

// items merges a list item by item. The manifest's items come in its order, and those that others added keep their places.
func (m *merger) items(n node) any {
	wanted := listOf(n.wanted)
	live := listOf(n.live)
	var ours, theirs []placed
	dropped := 0
	for i, item := range live {
		same := n.shape.sameAs(item)
		inBefore := slices.ContainsFunc(n.before, func(before any) bool { return slices.ContainsFunc(listOf(before), same) })
		switch {
		case slices.ContainsFunc(wanted, same):
		case inBefore, n.by.Item(item).Include(m.Inherits):
			dropped++
		default:
			theirs = append(theirs, placed{item, i})
		}
	}
	for i, item := range wanted {
		at := slices.IndexFunc(live, n.shape.sameAs(item))
		if at < 0 && dropped > 0 {
			// With Helm, a new item comes before those of others, unless it makes up for one that goes.
			at = len(live)
			dropped--
		}
		ours = append(ours, placed{m.item(n, item, i), at})
	}
	var merged []any
	for len(ours)+len(theirs) > 0 {
		next := &ours
		if len(ours) == 0 || len(theirs) > 0 && theirs[0].at < ours[0].at {
			next = &theirs
		}
		merged = append(merged, (*next)[0].item)
		*next = (*next)[1:]
	}
	switch {
	case merged == nil && n.shape.goType == nil && wanted != nil:
		// A custom resource tells an empty list from none.
		return wanted
	case merged == nil:
		return nil
	}
	return merged
}

func (m *merger) item(list node, wanted any, index int) any {
	same := list.shape.sameAs(wanted)
	isRepeatedIn := func(form any) bool {
		items := listOf(form)
		first := slices.IndexFunc(items, same)
		return first >= 0 && slices.ContainsFunc(items[first+1:], same)
	}
	repeated := isRepeatedIn(list.wanted) || isRepeatedIn(list.live) || slices.ContainsFunc(list.before, isRepeatedIn)
	n := list.item(tree.Label(wanted, index), wanted, func(items []any) any {
		// A repeated key doesn't say which item is which, so then only one with the same contents will do.
		return find(items, func(item any) bool { return same(item) && (!repeated || drift.Covers(wanted, item)) })
	})
	_, isMap := wanted.(map[string]any)
	if !isMap || n.live == nil || repeated && !n.isUnchanged() {
		return fresh(wanted, n.shape)
	}
	return m.value(n)
}

// sameAs returns a test for the items that have the key of this one.
func (s shape) sameAs(item any) func(any) bool {
	if s.keys == nil {
		return func(other any) bool { return tree.Equal(item, other) }
	}
	keyOf := func(item any, key string) string {
		if value := fieldOf(item, key); isSet(value) {
			return fmt.Sprint(value)
		}
		return ""
	}
	return func(other any) bool {
		return !slices.ContainsFunc(s.keys, func(key string) bool {
			a := keyOf(item, key)
			b := keyOf(other, key)
			// A CRD may give a key a default.
			mayDefault := s.goType == nil && (a == "" || b == "")
			return a != b && !mayDefault
		})
	}
}

func find(items []any, matches func(any) bool) any {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

// byLabel finds the counterpart of an item as a path names it: by its name if it has one, else by its place.
func byLabel(item any, index int) func([]any) any {
	label := tree.Label(item, index)
	return func(items []any) any {
		// Of items that share a name, the one in the same place is the likeliest.
		if index < len(items) && tree.Label(items[index], index) == label {
			return items[index]
		}
		for i, other := range items {
			if tree.Label(other, i) == label {
				return other
			}
		}
		return nil
	}
}
