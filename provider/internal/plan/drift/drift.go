// Package drift finds where a live object has left its manifest, and tells by managedFields who took it there. It is pure.
package drift

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Input is an object in each of its forms.
type Input struct {
	Wanted object.Object
	// Stored is Wanted as the API server would keep it, with its defaults. It is nil if that is not known.
	Stored map[string]any
	Live   *unstructured.Unstructured
	// Exempt, if set, reports the paths at which nothing counts.
	Exempt func(path string) bool
	// Leaves, if set, reports further changes that are not put back.
	Leaves func(Change) bool
}

// Cause is how a field came to differ from the manifest.
type Cause int

// The causes.
const (
	// Edited is a change to one of the chart's fields by a person or a script, or by someone unknown.
	Edited Cause = iota
	// Removed is the loss of one of the chart's fields. Kubernetes doesn't record who removes a field.
	Removed
	// Controlled is a controller's change to one of the chart's fields.
	Controlled
	// Added is a person's value where the chart has none.
	Added
)

// Change is a field that differs from the manifest.
type Change struct {
	Path  string
	Cause Cause
	// By names the field managers that made it.
	By []string
	// Left says that it is not put back.
	Left bool
}

// Find returns the changes to a live object, by path, and that object with those put right which are not left.
func Find(in Input) (changes []Change, repaired map[string]any) {
	w, repaired := walk(in)
	slices.SortFunc(w.changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return w.changes, repaired
}

func walk(in Input) (_ *walker, repaired map[string]any) {
	content := maps.Clone(object.AsStored(in.Wanted).Object)
	delete(content, "status")
	delete(content, "apiVersion")
	content["metadata"] = map[string]any{
		"labels":      object.Field[any](in.Wanted.Object, "metadata", "labels"),
		"annotations": object.Field[any](in.Wanted.Object, "metadata", "annotations"),
	}
	w := &walker{Input: in}
	return w, w.fields(place{wanted: content, stored: in.Stored, live: in.Live.Object, by: managed.Of(in.Live)})
}

// Repairs returns the paths of the changes that are put back.
func Repairs(changes []Change) (paths []string) {
	for _, c := range changes {
		if !c.Left {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// place is one value in each of the object's forms.
type place struct {
	path, name           string
	wanted, stored, live any
	by                   managed.Owners
	// inPiece says that it is inside a value which is written in one piece.
	inPiece bool
}

func (p place) field(name string) place {
	return place{
		path: tree.Field(p.path, name), name: name, by: p.by.FieldIn(p.live, name), inPiece: p.inPiece,
		wanted: mapOf(p.wanted)[name], stored: mapOf(p.stored)[name], live: mapOf(p.live)[name],
	}
}

// item pairs one of the wanted items with a live one, which is nil if there is none.
func (p place) item(index int, live any) place {
	wanted := listOf(p.wanted)
	stored := listOf(p.stored)
	inner := place{path: p.path + tree.Label(wanted[index], index), wanted: wanted[index], live: live, inPiece: p.inPiece}
	if len(stored) == len(wanted) {
		inner.stored = stored[index]
	}
	if live != nil {
		inner.by = p.by.Item(live)
	}
	return inner
}

func mapOf(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func listOf(value any) []any {
	items, _ := value.([]any)
	return items
}

type walker struct {
	Input
	changes []Change
	// repairs counts the changes that are put back.
	repairs int
	// rewritten holds the paths for Rewritten.
	rewritten []string
}

// value returns the live value, or what should replace it. It changes neither.
func (w *walker) value(p place) any {
	switch {
	case p.wanted == nil, p.live != nil && IsPlaceholder(p.name, p.wanted) && !IsOnePiece(p.live, p.by):
		w.additions(p)
		return p.live
	case p.live == nil && !w.wasKept(p), tree.Equal(p.wanted, p.live):
		return p.live
	case IsOnePiece(p.live, p.by):
		return w.piece(p)
	}
	switch want := p.wanted.(type) {
	case map[string]any:
		if len(want) > 0 && (p.live == nil || mapOf(p.live) != nil) {
			return w.fields(p)
		}
	case []any:
		if keys := p.by.ListKeys(); keys != nil {
			return w.items(p, keys)
		}
		if p.by.IsSet() {
			return w.set(p)
		}
	}
	if p.live != nil && Covers(p.wanted, p.live) || !w.changed(p) {
		return p.live
	}
	return p.wanted
}

// wasKept reports a wanted value that the API server stores, so that it takes someone to make it go missing.
func (w *walker) wasKept(p place) bool {
	_, isText := p.wanted.(string)
	_, isList := p.wanted.([]any)
	if w.Stored == nil || isText || isList {
		return !empty(p.wanted) && (w.Stored == nil || p.stored != nil)
	}
	return p.stored != nil
}

// changed notes a change to one of the chart's fields, and reports whether it is put back.
func (w *walker) changed(p place) bool {
	c := Change{Path: p.path}
	switch ours := p.by.Include(managed.Helm); {
	case ours && p.live != nil:
		// We wrote it, and the server or a webhook keeps it in another form.
		w.noteRewritten(p)
		return false
	case p.live == nil && (ours || len(p.by) == 0):
		c.Cause = Removed
	case p.by.Include(^managed.Person):
		c.Cause = Controlled
		c.By = p.by.Managers()
	default:
		c.Cause = Edited
		c.By = p.by.Managers()
	}
	c.Left = c.Cause == Controlled || w.Leaves != nil && w.Leaves(c)
	if !w.note(c) || c.Left {
		return false
	}
	w.repairs++
	return true
}

func (w *walker) note(c Change) (counts bool) {
	if w.Exempt != nil && w.Exempt(c.Path) {
		return false
	}
	w.changes = append(w.changes, c)
	return true
}

func (w *walker) fields(p place) map[string]any {
	repaired := mapOf(p.live)
	for name := range sets.KeySet(mapOf(p.wanted)).Union(sets.KeySet(repaired)) {
		before := w.repairs
		inner := p.field(name)
		if inner.live == nil && inner.wanted != nil {
			w.noteRemoved(p, inner.path, inner.by)
		}
		if value := w.value(inner); w.repairs > before {
			repaired = maps.Collect(maps.All(repaired))
			repaired[name] = value
		}
	}
	return repaired
}

// piece names the changes inside a value that is written in one piece, and puts back the whole of it.
func (w *walker) piece(p place) any {
	if p.by.Include(managed.Helm) {
		w.noteRewritten(p)
		return p.live
	}
	before := w.repairs
	p.inPiece = true
	wanted := listOf(p.wanted)
	live := listOf(p.live)
	switch {
	case len(mapOf(p.wanted)) > 0:
		w.fields(p)
	case len(wanted) > 0 && len(wanted) == len(live) && mapOf(wanted[0]) != nil:
		for i := range wanted {
			w.value(p.item(i, live[i]))
		}
	case mapOf(p.live) != nil || !Covers(p.wanted, p.live):
		w.changed(p)
	}
	if w.repairs > before {
		return p.wanted
	}
	return p.live
}

func (w *walker) set(p place) []any {
	live := listOf(p.live)
	missing := slices.DeleteFunc(slices.Clone(listOf(p.wanted)), func(item any) bool {
		return slices.ContainsFunc(live, func(other any) bool { return Covers(item, other) })
	})
	w.addedItems(p, func(item any) bool {
		return slices.ContainsFunc(listOf(p.wanted), func(wanted any) bool { return Covers(wanted, item) })
	})
	if len(missing) > 0 && w.changed(place{path: p.path}) {
		return slices.Concat(live, missing)
	}
	return live
}

func (w *walker) items(p place, keys []string) []any {
	// The server may default a key, such as a port's protocol, which an item that has just been put back still lacks.
	hasKeysOf := func(wanted, other any) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			return mapOf(other)[key] != nil && !Covers(mapOf(wanted)[key], mapOf(other)[key])
		})
	}
	wanted := listOf(p.wanted)
	keyed := wanted
	if stored := listOf(p.stored); len(stored) == len(wanted) {
		keyed = stored
	}
	repaired := slices.Clone(listOf(p.live))
	for i, item := range keyed {
		same := func(other any) bool { return hasKeysOf(item, other) }
		// With repeated keys, as in a container's env, there is no telling which live item is which.
		if slices.ContainsFunc(keyed[:i], same) || slices.ContainsFunc(keyed[i+1:], same) {
			continue
		}
		if j := slices.IndexFunc(repaired, same); j >= 0 {
			repaired[j] = w.fields(p.item(i, repaired[j]))
			continue
		}
		missing := p.item(i, nil)
		w.noteRemoved(p, missing.path, p.by.Item(item))
		if w.changed(missing) {
			repaired = slices.Insert(repaired, min(i, len(repaired)), wanted[i])
		}
	}
	w.addedItems(p, func(live any) bool {
		return slices.ContainsFunc(keyed, func(item any) bool { return hasKeysOf(item, live) })
	})
	return repaired
}
