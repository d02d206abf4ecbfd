package diff

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Fields holds some field paths of some objects, by object ID. The empty path stands for the whole object.
type Fields map[string][]string

// Everything, as an ID, stands for all objects.
const Everything = "*"

// Add notes where two renders differ, and returns those changes. An object that only one has counts whole, by its name.
func (f Fields) Add(a, b []object.Object) []Change {
	var all []Change
	others := byCopy(b)
	for which, o := range byCopy(a) {
		other, both := others[which]
		delete(others, which)
		changes := []Change{{Renamed: which.Name}}
		if both {
			changes = Compare(o, other)
		}
		for _, change := range changes {
			f[which.ID()] = append(f[which.ID()], change.Path)
		}
		all = append(all, changes...)
	}
	for which := range others {
		f[which.ID()] = append(f[which.ID()], "")
	}
	return all
}

// nthCopy tells apart the objects of a render that have one name, as hooks for different events may.
type nthCopy struct {
	object.Key
	n int
}

func byCopy(objects []object.Object) map[nthCopy]object.Object {
	index := make(map[nthCopy]object.Object, len(objects))
	counts := map[object.Key]int{}
	for _, o := range objects {
		index[nthCopy{o.Key(), counts[o.Key()]}] = o
		counts[o.Key()]++
	}
	return index
}

// Has reports whether a field is among them, or lies inside or around one that is.
func (f Fields) Has(key object.Key, path string) bool {
	return f[Everything] != nil || slices.ContainsFunc(f[key.ID()], func(other string) bool { return tree.Overlap(path, other) })
}

// HasLike is Has for a path that may name list items in another way, as the API server's messages do.
func (f Fields) HasLike(key object.Key, path string) bool {
	path = tree.WithoutLabels(path)
	return f[Everything] != nil || slices.ContainsFunc(f[key.ID()], func(other string) bool { return tree.Overlap(path, tree.WithoutLabels(other)) })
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
	theirs := partsOf(path, live)
	return mapParts(path, wanted, func(at string, item any) any { return carry(at, item, theirs[at], paths) })
}

// Mirror is Carry that also leaves out the fields at paths which live lacks.
func Mirror(wanted, live object.Object, paths []string) object.Object {
	content, _ := without("", Carry(wanted, live, paths).Object, live.Object, paths).(map[string]any)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: wanted.Source}
}

func without(path string, wanted, live any, paths []string) any {
	theirs := partsOf(path, live)
	goes := func(at string) bool { return theirs[at] == nil && slices.Contains(paths, at) }
	switch kept := mapParts(path, wanted, func(at string, part any) any { return without(at, part, theirs[at], paths) }).(type) {
	case map[string]any:
		maps.DeleteFunc(kept, func(name string, _ any) bool { return goes(tree.Field(path, name)) })
		return kept
	case []any:
		for i, label := range slices.Backward(tree.Labels(kept)) {
			if goes(path + label) {
				kept = slices.Delete(kept, i, i+1)
			}
		}
		return kept
	}
	return wanted
}

// partsOf returns the parts of a map or a list, by their paths.
func partsOf(path string, value any) map[string]any {
	parts := map[string]any{}
	mapParts(path, value, func(at string, part any) any {
		parts[at] = part
		return part
	})
	return parts
}

// mapParts returns a copy of a map or a list with each of its parts converted, and any other value as it is.
func mapParts(path string, value any, convert func(path string, part any) any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, item := range v {
			fields[name] = convert(tree.Field(path, name), item)
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, label := range tree.Labels(v) {
			items[i] = convert(path+label, v[i])
		}
		return items
	}
	return value
}
