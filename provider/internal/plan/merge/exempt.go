package merge

import (
	"maps"
	"reflect"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// spare returns a merged value, which is n.wanted, with others' changes at exempt paths put back.
// An exempt field that nobody has touched still follows the chart.
func (m *merger) spare(n node) any {
	if !isSet(n.wanted) {
		n.wanted = nil
	}
	if reflect.DeepEqual(n.wanted, n.live) {
		return n.wanted
	}
	merged, mergedMap := n.wanted.(map[string]any)
	live, liveMap := n.live.(map[string]any)
	exempt := n.path != "" && n.path != "apiVersion" && m.Exempt(n.path)
	switch {
	case mergedMap && liveMap:
		return m.spareFields(n, merged, live)
	case len(listOf(n.wanted)) > 0 && len(listOf(n.live)) > 0 && (!exempt || areNamed(listOf(n.wanted)) && areNamed(listOf(n.live))):
		return m.spareItems(n)
	case !exempt || !m.isTouched(n):
		return n.wanted
	}
	if was := n.was(); !drift.Covers(was, n.wanted) || isSet(was) != isSet(n.wanted) && len(n.before) > 0 {
		m.spared = append(m.spared, n.path)
	}
	return n.live
}

// isTouched reports a value that someone has set, changed or removed since it was written.
func (m *merger) isTouched(n node) bool {
	was := n.was()
	if n.live == nil {
		return isFilled(was)
	}
	return !n.by.AreOnly(managed.Helm|m.Inherits) && (!isSet(was) || !drift.Covers(was, n.live))
}

func (m *merger) spareFields(n node, merged, live map[string]any) map[string]any {
	spared := maps.Clone(merged)
	for name := range namesOf(merged, live) {
		if value := m.spare(n.field(name)); value != nil {
			spared[name] = value
		} else if merged[name] != nil {
			delete(spared, name)
		}
	}
	return spared
}

func (m *merger) spareItems(n node) []any {
	merged := listOf(n.wanted)
	var items []any
	for i, item := range merged {
		if value := m.spare(n.item(tree.Label(item, i), item, byLabel(item, i))); value != nil {
			items = append(items, value)
		}
	}
	for i, item := range listOf(n.live) {
		if find := byLabel(item, i); find(merged) == nil {
			if value := m.spare(n.item(tree.Label(item, i), nil, find)); value != nil {
				items = slices.Insert(items, min(i, len(items)), value)
			}
		}
	}
	return items
}

func areNamed(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool { return fieldOf(item, "name") == nil })
}
