package values

import (
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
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

// Dropped returns the sorted paths of the keys that before has and after lacks, but for those that only repeat the
// defaults. It doesn't look inside a map that goes as a whole, whose keys may be secret.
func Dropped(before, after, defaults map[string]any) []string {
	areMaps := func(p tree.Pair) bool { return !p.Added && !p.Removed && changesByKey(p) }
	var paths []string
	for p := range (tree.Walker{EscapeKeys: true}).Differences(tree.Pair{Old: overrides(before, defaults), New: after}, areMaps) {
		if p.Removed {
			paths = append(paths, p.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// overrides returns the part of some values that differs from the defaults.
func overrides(given, defaults map[string]any) map[string]any {
	differing := map[string]any{}
	for key, value := range given {
		usual, hasDefault := defaults[key]
		inner, isMap := value.(map[string]any)
		if innerDefaults, hasMap := usual.(map[string]any); isMap && hasMap {
			if inner = overrides(inner, innerDefaults); len(inner) > 0 {
				differing[key] = inner
			}
		} else if !hasDefault || !tree.Equal(value, usual) {
			differing[key] = value
		}
	}
	return differing
}

// Public cuts paths from Changed short at the first key that none of the public values has, which may be that of a secret map.
func Public(paths []string, public ...map[string]any) []string {
	cut := make([]string, len(paths))
	for i, path := range paths {
		known := ""
		for _, values := range public {
			if start := startOf(path, "", values); len(start) > len(known) {
				known = start
			}
		}
		cut[i] = path
		if known != path {
			cut[i] = tree.Field(known, redact.Mask)
		}
	}
	slices.Sort(cut)
	return slices.Compact(cut)
}

// startOf returns as much of a path as leads through the values that stand at another.
func startOf(path, at string, values map[string]any) string {
	for key, item := range values {
		if next := tree.Field(at, tree.Escaped(key)); path == next || strings.HasPrefix(path, next+".") {
			inner, _ := item.(map[string]any)
			return startOf(path, next, inner)
		}
	}
	return at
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
