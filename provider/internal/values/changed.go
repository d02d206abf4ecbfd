package values

import (
	"reflect"
	"slices"
	"strings"
)

// Changed returns the sorted paths, such as image.tag, at which before and after differ. A list counts as one value,
// and a dot in a key is escaped as for `helm --set`.
func Changed(before, after map[string]any) []string {
	paths := changedUnder("", before, after)
	slices.Sort(paths)
	return paths
}

func changedUnder(prefix string, before, after map[string]any) []string {
	var paths []string
	compare := func(key string) {
		path := prefix + strings.ReplaceAll(key, ".", `\.`)
		was, existed := before[key]
		is, exists := after[key]
		wasMap, mapBefore := was.(map[string]any)
		isMap, mapAfter := is.(map[string]any)
		switch {
		case mapBefore && mapAfter, !existed && len(isMap) > 0, !exists && len(wasMap) > 0:
			paths = append(paths, changedUnder(path+".", wasMap, isMap)...)
		case existed != exists || !reflect.DeepEqual(was, is):
			paths = append(paths, path)
		}
	}
	for key := range before {
		compare(key)
	}
	for key := range after {
		if _, compared := before[key]; !compared {
			compare(key)
		}
	}
	return paths
}
