package merge

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Judge says why the API server would refuse to make the live object into another.
type Judge struct {
	// Faults words each reason without the places of list items, since those shift.
	Faults func(next object.Object) []string
	// Costly says that it is not to be asked about the server's defaults, which every object has.
	Costly bool
}

// Settle is the last step of Merge, for an object in which the manifest's values have been put back in some other way.
func Settle(in Input, next object.Object) Result {
	root, _ := rootOf(in)
	return settle(in, root, next.Object)
}

// settle gives up the parts of the live object that make a merged one invalid, one at a time. No rule about which fields
// exclude or need each other is written here: a part goes only if the judge then finds fewer faults.
func settle(in Input, root node, merged any) Result {
	result := Result{Object: in.object(merged)}
	if in.Judge.Faults == nil || tree.Equal(merged, root.live) {
		return result
	}
	offers := concessions(in, wholeObject(root, merged))
	if len(offers) == 0 {
		return result
	}
	faults := in.Judge.Faults(result.Object)
	if len(faults) == 0 {
		return result
	}
	// What is wrong with the live object already is no conflict with the chart.
	old := in.Judge.Faults(in.object(root.live))
	countNew := func(faults []string) int {
		return len(slices.DeleteFunc(faults, func(fault string) bool { return slices.Contains(old, fault) }))
	}
	for count := countNew(faults); count > 0; offers = concessions(in, wholeObject(root, merged)) {
		left := count
		helps := func(candidate any) bool {
			found := countNew(in.Judge.Faults(in.object(candidate)))
			if found < count {
				merged = candidate
				left = found
			}
			return found < count
		}
		i := slices.IndexFunc(offers, func(c concession) bool { return helps(c.put(c.value)) })
		if i < 0 {
			break
		}
		if !slices.ContainsFunc(offers[i].displaced, func(p part) bool { return helps(p.put(nil)) }) {
			result.Overruled = append(result.Overruled, offers[i].path)
		}
		count = left
	}
	result.Object = in.object(merged)
	return result
}

// part is a place in the merged object.
type part struct {
	node
	merged any
	// put returns the whole object with another value here, or with none for nil.
	put func(value any) any
	// separable says that it can go without what is around it, as a list's item can and half of someone's probe can't.
	separable bool
}

// concession is a part that the live object could give up, for the chart's value or for none.
type concession struct {
	part
	value any
	// displaced holds the chart's unchanged parts that a controller may have removed to make room for this one.
	displaced []part
}

func wholeObject(root node, merged any) part {
	return part{node: root, merged: merged, put: func(value any) any { return value }}
}

// concessions lists those inside a part, each after the smaller ones that it holds.
func concessions(in Input, outer part) (offers []concession) {
	parts := outer.parts()
	restored := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.live != nil || !p.isUnchanged() })
	for _, p := range parts {
		if !mayConflict(in, p) {
			continue
		}
		offers = append(offers, concessions(in, p)...)
		offer := concession{part: p}
		_, isMap := p.merged.(map[string]any)
		switch {
		case !drift.Covers(p.merged, p.live), isOthersData(in, outer, p):
			continue
		case isSet(p.wanted) && !isMap && !p.shape.merges:
			offer.value = fresh(p.wanted, p.shape)
		case isSet(p.wanted), !p.separable:
			continue
		}
		if p.by.Include(controllers) && !p.by.Include(managed.Person) && !in.reclaims(p.node) {
			offer.displaced = restored
		}
		offers = append(offers, offer)
	}
	return offers
}

// isOthersData reports what a Secret or a ConfigMap holds under a key that the chart doesn't have. Losing that is no cure
// for an object that has grown too large.
func isOthersData(in Input, outer, p part) bool {
	has := func(field string) bool { return fieldOf(in.Wanted.Object[field], p.name) != nil }
	return p.shape.data || outer.shape.data && !has("data") && !has("binaryData")
}

// mayConflict reports a part that has something from the live object, and not from the chart alone.
func mayConflict(in Input, p part) bool {
	if p.live == nil || p.path == "metadata" || p.path == "status" || tree.Equal(p.merged, p.wanted) {
		return false
	}
	return !in.Judge.Costly || p.by.Include(^managed.Helm)
}

func (outer part) parts() (parts []part) {
	switch merged := outer.merged.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(merged)) {
			put := func(value any) any {
				fields := maps.Clone(merged)
				fields[name] = value
				if value == nil {
					delete(fields, name)
				}
				return outer.put(fields)
			}
			parts = append(parts, part{outer.field(name), merged[name], put, isSet(outer.wanted) || outer.shape.isMap()})
		}
	case []any:
		if !outer.shape.merges {
			return nil
		}
		for i, item := range merged {
			put := func(value any) any {
				items := slices.Clone(merged)
				items[i] = value
				if value == nil {
					items = slices.Delete(items, i, i+1)
				}
				return outer.put(items)
			}
			counterpart := func(items []any) any { return find(items, outer.shape.sameAs(item)) }
			parts = append(parts, part{outer.item(tree.Label(item, i), counterpart(listOf(outer.wanted)), counterpart), item, put, true})
		}
	}
	return parts
}
