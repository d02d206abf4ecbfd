// Package diff compares objects: field by field for the probes, and as a person would for a review. It is pure.
package diff

import (
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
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
	return compare(tree.Pair{Old: object.AsStored(before).Object, New: object.AsStored(after).Object})
}

func compare(p tree.Pair) (changes []Change) {
	if change, changed := leafChange(p); changed {
		changes = append(changes, change)
	}
	parts := tree.Walker{Lists: tree.ByLabel}.Parts(p)
	gained := slices.ContainsFunc(parts, func(part tree.Pair) bool { return part.Added })
	for _, part := range parts {
		below := compare(part)
		if part.Removed && gained && len(below) > 0 {
			below[0].Renamed = strings.Trim(part.Key, ".[]")
		}
		changes = append(changes, below...)
	}
	if len(changes) == 0 && !slices.Equal(labelsOf(p.Old), labelsOf(p.New)) {
		changes = append(changes, Change{Path: p.Path, Old: reordered, New: reordered})
	}
	return changes
}

// leafChange returns what has changed at a place itself. A collection that fills or empties changes only in its parts.
func leafChange(p tree.Pair) (change Change, changed bool) {
	change = Change{Path: p.Path}
	hadParts := isFilled(p.Old)
	hasParts := isFilled(p.New)
	if !hadParts {
		change.Old = p.Old
	}
	if !hasParts {
		change.New = p.New
	}
	if hadParts || hasParts {
		return change, scalar(change.Old) || scalar(change.New)
	}
	return change, !tree.Equal(p.Old, p.New)
}

// isFilled reports a map or a list that holds something.
func isFilled(value any) bool {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	return len(fields)+len(items) > 0
}

func scalar(value any) bool {
	switch value.(type) {
	case nil, map[string]any, []any:
		return false
	}
	return true
}

func labelsOf(value any) []string {
	items, _ := value.([]any)
	return tree.Labels(items)
}
