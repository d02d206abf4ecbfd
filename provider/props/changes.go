package props

import (
	"slices"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// Change is a scalar, an asset or an empty collection among the inputs that differs from the state's.
type Change struct {
	path resource.PropertyPath
	// Shown is as much of the path as the engine may be told, and Kind is what happened there.
	Shown string
	Kind  p.DiffKind
}

// Changes lists the changes of one input down to its leaves, since replaceOnChanges matches only a path at least as deep as its own.
// A value that has only become secret, or is so no longer, has not changed: the engine would print it, and might replace for it.
func Changes(name string, before, after property.Map) []Change {
	return changesAt(resource.PropertyPath{name}, before.Get(name), after.Get(name))
}

func changesAt(path resource.PropertyPath, before, after property.Value) (changes []Change) {
	if sameButForSecrecy(before, after) {
		return nil
	}
	here := Change{path: path, Shown: path.String(), Kind: DiffKind(before, after)}
	// The engine can show a path only within collections of one kind, and must not be led into a secret.
	alike := before.IsNull() || after.IsNull() || before.IsMap() == after.IsMap() && before.IsArray() == after.IsArray()
	opaque := !alike || before.Secret() || after.Secret()
	for _, part := range inputWalker.Parts(tree.Pair{Old: opened(before), New: opened(after)}) {
		inner := append(slices.Clip(path), stepOf(part))
		found := changesAt(inner, asProperty(part.Old), asProperty(part.New))
		// A null that comes or goes has no leaf of its own.
		if len(found) == 0 {
			found = []Change{{path: inner, Shown: here.Shown, Kind: here.Kind}}
		}
		for _, change := range found {
			if opaque || !canBeWritten(inner) {
				change.Shown, change.Kind = here.Shown, here.Kind
			}
			changes = append(changes, change)
		}
	}
	if len(changes) == 0 {
		return []Change{here}
	}
	return changes
}

func sameButForSecrecy(a, b property.Value) bool {
	reveal := func(_ []any, v property.Value) (property.Value, bool) { return v.WithSecret(false), false }
	return a.Equals(b) || (a.HasSecrets() || b.HasSecrets()) && Convert(nil, a, reveal).Equals(Convert(nil, b, reveal))
}

var inputWalker = tree.Walker{
	Lists: tree.ByIndex,
	Equal: func(before, after any) bool { return sameButForSecrecy(asProperty(before), asProperty(after)) },
}

// opened returns a map or a list as inputWalker takes it, with its parts still properties, and nil for any other value.
func opened(v property.Value) any {
	switch {
	case v.IsMap():
		fields := make(map[string]any, v.AsMap().Len())
		for key, item := range v.AsMap().All {
			fields[key] = item
		}
		return fields
	case v.IsArray():
		items := make([]any, v.AsArray().Len())
		for i, item := range v.AsArray().All {
			items[i] = item
		}
		return items
	}
	return nil
}

// asProperty returns a part of an opened value, which is null if it is absent.
func asProperty(part any) property.Value {
	v, _ := part.(property.Value)
	return v
}

// stepOf returns the last element of a part's path for the engine, which has a syntax of its own.
func stepOf(part tree.Pair) any {
	if part.Index == tree.Absent {
		return part.Key
	}
	return part.Index
}

// canBeWritten is false for a path that the engine would not read back, such as one with an empty key.
func canBeWritten(path resource.PropertyPath) bool {
	parsed, err := resource.ParsePropertyPath(path.String())
	return err == nil && slices.Equal(parsed, path)
}

// Replaces reports whether one of the paths of a replaceOnChanges option covers the change.
func (c Change) Replaces(replaceOnChanges []string) bool {
	return slices.ContainsFunc(replaceOnChanges, func(text string) bool {
		pattern, err := resource.ParsePropertyPath(text) // The engine reports the error.
		return err == nil && pattern.Contains(c.path)
	})
}

// DiffKind says whether a value was added, deleted or updated.
func DiffKind(before, after property.Value) p.DiffKind {
	switch {
	case before.IsNull() && !after.IsNull():
		return p.Add
	case after.IsNull() && !before.IsNull():
		return p.Delete
	}
	return p.Update
}
