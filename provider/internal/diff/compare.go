// Package diff compares objects: field by field for the probes, and as a person would for a review. It is pure.
package diff

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Change is one field that differs. A side on which the field is absent is nil.
type Change struct {
	Path     string
	Old, New any
	// Renamed is the old name of an object, a key or an item on the path, where another has taken its place.
	Renamed string
}

// reordered stands for the values of a list whose items only changed places.
const reordered = "(order of items)"

// Compare returns the changed fields of an object.
func Compare(before, after object.Object) []Change {
	return compare("", object.AsStored(before).Object, object.AsStored(after).Object)
}

func compare(path string, before, after any) []Change {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	was, wasOrder := parts(path, before)
	is, isOrder := parts(path, after)
	var changes []Change
	if oldLeaf, newLeaf := leaf(before, was), leaf(after, is); !reflect.DeepEqual(oldLeaf, newLeaf) && (len(was)+len(is) == 0 || scalar(oldLeaf) || scalar(newLeaf)) {
		changes = append(changes, Change{Path: path, Old: oldLeaf, New: newLeaf})
	}
	paths := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	slices.Sort(paths)
	paths = slices.Compact(paths)
	for _, inner := range paths {
		below := compare(inner, was[inner], is[inner])
		if _, stays := is[inner]; !stays && len(paths) > len(was) && len(below) > 0 {
			below[0].Renamed = strings.Trim(strings.TrimPrefix(inner, path), ".[]")
		}
		changes = append(changes, below...)
	}
	if len(changes) == 0 && !slices.Equal(wasOrder, isOrder) {
		changes = append(changes, Change{Path: path, Old: reordered, New: reordered})
	}
	return changes
}

func leaf(value any, parts map[string]any) any {
	if len(parts) > 0 {
		return nil
	}
	return value
}

func scalar(value any) bool {
	switch value.(type) {
	case nil, map[string]any, []any:
		return false
	}
	return true
}

// parts returns what a map or a list holds, by path, and a list's order.
func parts(path string, value any) (inner map[string]any, order []string) {
	inner = map[string]any{}
	switch v := value.(type) {
	case map[string]any:
		for name, item := range v {
			inner[fieldPath(path, name)] = item
		}
	case []any:
		for i, item := range v {
			at := path + object.ItemLabel(item, i)
			if _, repeated := inner[at]; repeated {
				at = path + object.ItemLabel(nil, i)
			}
			inner[at], order = item, append(order, at)
		}
	}
	return inner, order
}

// Fields holds some field paths of some objects, by object ID. The empty path stands for the whole object.
type Fields map[string][]string

// Everything, as an ID, stands for all objects.
const Everything = "*"

// Add notes where two renders differ, and returns those changes. An object that only one has counts whole, by its name.
func (f Fields) Add(a, b []object.Object) []Change {
	var all []Change
	others := object.Index(b)
	for key, o := range object.Index(a) {
		other, both := others[key]
		delete(others, key)
		changes := []Change{{Renamed: key.Name}}
		if both {
			changes = Compare(o, other)
		}
		for _, change := range changes {
			f[key.ID()] = append(f[key.ID()], change.Path)
		}
		all = append(all, changes...)
	}
	for key := range others {
		f[key.ID()] = append(f[key.ID()], "")
	}
	return all
}

// Has reports whether a field is among them, or lies inside or around one that is.
func (f Fields) Has(key object.Key, path string) bool {
	return f[Everything] != nil || slices.ContainsFunc(f[key.ID()], func(other string) bool { return related(path, other) })
}

var index = regexp.MustCompile(`\[[^\]]*\]`)

// HasLike is Has for a path that may name list items in another way, as the API server's messages do.
func (f Fields) HasLike(key object.Key, path string) bool {
	path = index.ReplaceAllString(path, "")
	return f[Everything] != nil || slices.ContainsFunc(f[key.ID()], func(other string) bool { return related(path, index.ReplaceAllString(other, "")) })
}

// Whole reports whether the object's very presence is among them.
func (f Fields) Whole(key object.Key) bool { return slices.Contains(f[key.ID()], "") }

// Omit returns an object with null in place of those of the fields that are its own.
func (f Fields) Omit(o object.Object) object.Object {
	content := map[string]any{}
	if f[Everything] == nil && !f.Whole(o.Key()) {
		content, _ = omit("", object.AsStored(o).Object, f[o.Key().ID()]).(map[string]any)
	}
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}

func omit(path string, value any, paths []string) any {
	if slices.Contains(paths, path) {
		return nil
	}
	return mapParts(path, value, func(at string, item any) any { return omit(at, item, paths) })
}

func related(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, ok := strings.CutPrefix(b, a)
	return ok && (a == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Same reports whether two renders differ in no field but those ignored.
func Same(before, after []object.Object, ignored Fields) bool {
	differing := Fields{}
	differing.Add(after, before)
	now := object.Index(after)
	renamed := 0
	for id, paths := range differing {
		key := object.ParseID(id)
		if _, present := now[key]; !present {
			renamed--
		} else if ignored.Whole(key) {
			renamed++
		} else if slices.ContainsFunc(paths, func(path string) bool { return path == "" || !ignored.Has(key, path) }) {
			return false
		}
	}
	// An object with a generated name replaces one of the old.
	return renamed == 0
}

// Carry returns wanted with the fields at paths as live has them.
func Carry(wanted, live object.Object, paths []string) object.Object {
	content, _ := carry("", object.AsStored(wanted).Object, live.Object, paths).(map[string]any)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: wanted.Source}
}

func carry(path string, wanted, live any, paths []string) any {
	if live == nil {
		return wanted
	}
	if path != "" && slices.Contains(paths, path) {
		return live
	}
	theirs, _ := parts(path, live)
	return mapParts(path, wanted, func(at string, item any) any { return carry(at, item, theirs[at], paths) })
}

// mapParts returns a copy of a map or a list with each of its parts converted, and any other value as it is.
func mapParts(path string, value any, convert func(path string, part any) any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, item := range v {
			fields[name] = convert(fieldPath(path, name), item)
		}
		return fields
	case []any:
		_, order := parts(path, v)
		items := make([]any, len(v))
		for i, at := range order {
			items[i] = convert(at, v[i])
		}
		return items
	}
	return value
}

func fieldPath(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }
