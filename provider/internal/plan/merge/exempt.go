package merge

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// sparer keeps what others have changed at exempt paths.
type sparer struct {
	Input
	spared []string
}

// spare returns a merged value, which is n.wanted, with others' changes at exempt paths put back.
// An exempt field that nobody has touched still follows the chart.
func (s *sparer) spare(n node) any {
	if !isSet(n.wanted) {
		n.wanted = nil
	}
	if tree.Equal(n.wanted, n.live) {
		return n.wanted
	}
	merged, mergedMap := n.wanted.(map[string]any)
	live, liveMap := n.live.(map[string]any)
	exempt := n.path != "" && n.path != "apiVersion" && s.Exempt(n.path)
	switch {
	case mergedMap && liveMap:
		return s.spareFields(n, merged, live)
	case len(listOf(n.wanted)) > 0 && len(listOf(n.live)) > 0 && (!exempt || areNamed(listOf(n.wanted)) && areNamed(listOf(n.live))):
		return s.spareItems(n)
	case !exempt || !s.isTouched(n):
		return n.wanted
	}
	if was := n.was(); !drift.Covers(was, n.wanted) || isSet(was) != isSet(n.wanted) && len(n.before) > 0 {
		s.spared = append(s.spared, n.path)
	}
	return n.live
}

// isTouched reports a value that someone has set, changed or removed since it was written.
func (s *sparer) isTouched(n node) bool {
	was := n.was()
	if n.live == nil {
		return isFilled(was)
	}
	return !n.by.AreOnly(managed.Helm|s.Inherits) && (!isSet(was) || !drift.Covers(was, n.live))
}

func (s *sparer) spareFields(n node, merged, live map[string]any) map[string]any {
	spared := maps.Clone(merged)
	for name := range namesOf(merged, live) {
		if value := s.spare(n.field(name)); value != nil {
			spared[name] = value
		} else if merged[name] != nil {
			delete(spared, name)
		}
	}
	return spared
}

func (s *sparer) spareItems(n node) []any {
	merged := listOf(n.wanted)
	var items []any
	for i, item := range merged {
		if value := s.spare(n.item(tree.Label(item, i), item, byLabel(item, i))); value != nil {
			items = append(items, value)
		}
	}
	for i, item := range listOf(n.live) {
		if find := byLabel(item, i); find(merged) == nil {
			if value := s.spare(n.item(tree.Label(item, i), nil, find)); value != nil {
				items = slices.Insert(items, min(i, len(items)), value)
			}
		}
	}
	return items
}

func areNamed(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool { return fieldOf(item, "name") == nil })
}
