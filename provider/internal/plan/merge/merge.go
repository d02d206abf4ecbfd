// Package merge works out what an object becomes when a manifest is written over it. It is pure.
//
// The result is that of Helm 3's three-way patch, but for the cases that docs/details.md lists. It is worked out here
// because the strategic merge library mixes up list items that share a key, knows one earlier manifest only, and gives
// a preview no object to check.
package merge

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Input is an object in each of its forms.
type Input struct {
	Wanted object.Object
	// Before is the object in each earlier manifest that may have been written, the oldest first.
	Before []object.Object
	// Live is nil for an object that is to be created.
	Live *unstructured.Unstructured
	// Inherits names the writers whose fields count as an earlier manifest's, where none is at hand.
	Inherits managed.Writer
	// Exempt, if set, reports the paths at which someone else's change stays.
	Exempt func(path string) bool
	// Autoscaled says that an autoscaler is aimed at the object.
	Autoscaled bool
	// Reclaims, if set, reports that the chart drops what had a controller write to a path, whose value then goes too.
	Reclaims func(path string) bool
	// Judge, if set, finds where what stays of the live object can't stand beside the manifest.
	Judge Judge
}

// Result is the object as it is to be. It shares parts with the Input.
type Result struct {
	object.Object
	// Spared lists the paths that the chart has changed, and that stay as the cluster has them all the same.
	Spared []string
	// Overruled lists the paths at which the live object gave way, since the result would have been invalid.
	Overruled []string
}

// merger lays the wanted object over the live one, place by place.
type merger struct {
	Input
	custom bool
	spared []string
}

// Merge writes the wanted object over the live one.
func Merge(in Input) Result {
	root, custom := rootOf(in)
	if in.Live == nil {
		return Result{Object: in.object(fresh(root.wanted, root.shape))}
	}
	m := &merger{Input: in, custom: custom}
	s := &sparer{Input: in}
	var merged any = m.fields(root)
	if in.Exempt != nil {
		exempting := root
		exempting.wanted = merged
		merged = s.spare(exempting)
	}
	result := settle(in, root, merged)
	result.Spared = slices.Sorted(slices.Values(slices.Concat(m.spared, s.spared)))
	return result
}

func rootOf(in Input) (root node, custom bool) {
	root.shape, custom = shapeOf(in.Wanted)
	root.wanted = writable(in.Wanted)
	for _, before := range in.Before {
		root.before = append(root.before, writable(before))
	}
	if in.Live != nil {
		root.live = in.Live.Object
		root.by = managed.Of(in.Live)
	}
	return root, custom
}

func (in Input) object(content any) object.Object {
	fields, _ := content.(map[string]any)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: fields}, Source: in.Wanted.Source}
}

// writable returns an object without what only the server may set, which an export from a cluster leaves in it.
func writable(o object.Object) map[string]any {
	content := object.AsStored(o).WithoutServerFields().Object
	if object.BuiltIn(o.Kind().Group) {
		delete(content, "status")
	}
	return content
}

// value returns what a node becomes, which is nil if it goes.
func (m *merger) value(n node) any {
	if !isSet(n.wanted) && m.isLeftToAutoscaler(n) {
		if isSet(n.was()) {
			m.spared = append(m.spared, n.path)
		}
		return n.live
	}
	if isSet(n.wanted) && m.isControllersChoice(n) {
		return n.live
	}
	_, liveMap := n.live.(map[string]any)
	switch n.wanted.(type) {
	case nil:
		return m.unset(n)
	case null:
		return m.nulled(n)
	case map[string]any:
		if liveMap && !m.isEditedSelector(n) || n.live == nil && n.shape.goType != nil {
			return m.fields(n)
		}
	case []any:
		if n.shape.merges {
			return m.items(n)
		}
	}
	return m.whole(n)
}

// isEditedSelector reports a label selector that a person has changed. That of a workload is immutable.
func (m *merger) isEditedSelector(n node) bool {
	ofWorkload := n.path == "spec.selector" && object.Field[any](m.Live.Object, "spec", "template") != nil
	return !ofWorkload && isEditedPiece(n)
}

// isEditedPiece reports a value in which a person's addition is a change to the whole.
func isEditedPiece(n node) bool {
	return n.by.Include(managed.Person) && drift.IsOnePiece(n.live, n.by)
}

func (m *merger) isLeftToAutoscaler(n node) bool {
	return n.path == "spec.replicas" && (m.Autoscaled || n.by.Include(managed.Autoscaler))
}

func (m *merger) fields(n node) map[string]any {
	wanted, _ := n.wanted.(map[string]any)
	live, _ := n.live.(map[string]any)
	merged := make(map[string]any, len(live))
	for name := range namesOf(wanted, live) {
		if n.shape.exclusive && len(wanted) > 0 && wanted[name] == nil {
			continue
		}
		inner := n.field(name)
		// A custom resource can store a null, which stays for as long as the chart says nothing new about it.
		keepsNull := fieldOf(live, name) == (null{}) && !isSet(inner.wanted) && inner.wanted == inner.was()
		if value := m.value(inner); value != nil || keepsNull {
			merged[name] = value
		}
	}
	// The server keeps a pod's account under an old name too, and would bring it back from there.
	if !m.custom && live["serviceAccountName"] != nil && !isFilled(merged["serviceAccountName"]) && wanted["serviceAccount"] == nil {
		delete(merged, "serviceAccount")
	}
	return merged
}

func isFilled(value any) bool { return isSet(value) && !drift.IsPlaceholder("", value) }

// unset decides about a value that the manifest doesn't have.
func (m *merger) unset(n node) any {
	dropped := slices.ContainsFunc(n.before, func(before any) bool { return isSet(before) || before != nil && m.nullRemoves(n) })
	_, isMap := n.live.(map[string]any)
	switch {
	case !dropped && !n.by.Include(m.Inherits):
		return n.live
	case isMap && (n.shape.data || n.path == "metadata.labels" || !dropped && !n.by.AreOnly(m.Inherits)):
		// What others have put there stays.
		return orNothing(m.fields(n))
	case n.shape.isMap() && m.Exempt != nil:
		live, _ := n.live.(map[string]any)
		kept := m.fields(n)
		maps.DeleteFunc(kept, func(name string, _ any) bool { return live[name] == nil || !m.Exempt(n.field(name).path) })
		return orNothing(kept)
	case dropped || n.by.AreOnly(m.Inherits):
		return nil
	case n.shape.merges:
		return m.items(n)
	}
	return n.live
}

func orNothing(fields map[string]any) any {
	if len(fields) == 0 {
		return nil
	}
	return fields
}

// nulled decides about a value that the manifest sets to null.
func (m *merger) nulled(n node) any {
	textEntry := n.shape.entry && n.shape.text
	switch unchanged := n.was() == (null{}); {
	case textEntry && len(n.before) == 0:
		n.wanted = ""
		return m.whole(n)
	case unchanged && (textEntry || m.custom):
		return n.live
	case m.nullRemoves(n):
		return nil
	}
	n.wanted = nil
	return m.unset(n)
}

// nullRemoves reports a place where a null is the chart's word on the value. An empty field of a struct says no more
// than a missing one, so it takes nothing from the server or a controller.
func (m *merger) nullRemoves(n node) bool {
	return !n.shape.data && (n.shape.entry || m.custom && !n.shape.text || n.by.AreOnly(managed.Person))
}

// whole decides about a scalar, or a list that is written in one piece.
func (m *merger) whole(n node) any {
	if n.live != nil && (m.isFilledIn(n) || m.isControlled(n)) {
		return n.live
	}
	n.wanted = fresh(n.wanted, n.shape)
	return m.refill(n)
}

// isFilledIn reports a placeholder whose live value is not the chart's own from before.
func (m *merger) isFilledIn(n node) bool {
	if n.name == "" || !drift.IsPlaceholder(n.name, n.wanted) || n.by.AreOnly(m.Inherits) || isEditedPiece(n) {
		return false
	}
	was := n.was()
	return !isSet(was) || drift.IsPlaceholder(n.name, was)
}

// refill returns a value that is written in one piece, with the placeholders inside it as someone has filled them in.
func (m *merger) refill(n node) any {
	switch wanted := n.wanted.(type) {
	case map[string]any:
		filled := maps.Clone(wanted)
		for name := range wanted {
			if inner := n.field(name); inner.live != nil && m.isFilledIn(inner) {
				filled[name] = inner.live
			} else if inner.live != nil && isSet(inner.wanted) {
				filled[name] = m.refill(inner)
			}
		}
		return filled
	case []any:
		if len(n.before) == 0 || tree.Equal(wanted, n.live) {
			return wanted
		}
		filled := slices.Clone(wanted)
		for i, item := range wanted {
			// Only an item that is otherwise as it was written is sure to be the same one.
			if inner := n.item("", item, byLabel(item, i)); inner.isUnchanged() && drift.Covers(item, inner.live) {
				filled[i] = m.refill(inner)
			}
		}
		return filled
	}
	return n.wanted
}

// fresh returns a value as it is first written. The server would turn a null in a map into an empty text or a zero.
func fresh(value any, s shape) any {
	if s.goType == nil {
		return value
	}
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, inner := range v {
			if inner != nil {
				fields[name] = fresh(inner, s.field(name))
			} else if s.text {
				fields[name] = ""
			}
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = fresh(item, s.item())
		}
		return items
	}
	return value
}
