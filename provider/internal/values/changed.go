package values

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// Changed returns the sorted paths, such as image.tag, at which before and after differ. A list counts as one value,
// and a dot in a key is escaped as for `helm --set`.
func Changed(before, after map[string]any) []string {
	var paths []string
	for p := range (tree.Walker{EscapeKeys: true}).Differences(tree.Pair{Old: before, New: after}, changesByKey) {
		paths = append(paths, p.Path)
	}
	slices.Sort(paths)
	return paths
}

// changesByKey reports two maps, or one that comes or goes with something in it.
func changesByKey(p tree.Pair) bool {
	was, wasMap := p.Old.(map[string]any)
	is, isMap := p.New.(map[string]any)
	if p.Added || p.Removed {
		return len(was)+len(is) > 0
	}
	return wasMap && isMap
}
