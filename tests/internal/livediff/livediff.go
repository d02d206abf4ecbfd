// Package livediff compares an object that helmchain left in a cluster with the one that the Helm CLI left in another
// cluster or namespace.
package livediff

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// A Difference is a field that two objects disagree on.
type Difference struct {
	// Path is written as in .spec.ports[0].name, and is empty for the whole object.
	Path string
	// Ours and Helms are JSON, or Absent.
	Ours, Helms string
}

// Absent stands for a field or an object that one side lacks. It differs from null and from an empty value.
const Absent = "absent"

func (d Difference) String() string {
	if d.Path == "" {
		return fmt.Sprintf("ours is %.80s, Helm's is %.80s", d.Ours, d.Helms)
	}
	return fmt.Sprintf("%s: ours is %.200s, Helm's is %.200s", d.Path, d.Ours, d.Helms)
}

// Compare returns a line for each of the Differences, which starts with its path.
func Compare(ours, helms map[string]any) []string {
	var lines []string
	for _, d := range Differences(ours, helms) {
		lines = append(lines, d.String())
	}
	return lines
}

// Differences returns the fields in which two objects differ, apart from those that the cluster chooses and helmchain's
// own annotations. A nil object is absent. Neither object is changed.
func Differences(ours, helms map[string]any) []Difference {
	return walk("", normalize(ours), normalize(helms))
}

// missing takes the place of an absent value.
type missing struct{}

func walk(path string, ours, helms any) []Difference {
	var found []Difference
	ourMap, _ := ours.(map[string]any)
	helmsMap, _ := helms.(map[string]any)
	ourList, _ := ours.([]any)
	helmsList, _ := helms.([]any)
	switch {
	case ourMap != nil && helmsMap != nil:
		both := maps.Clone(ourMap)
		maps.Copy(both, helmsMap)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			found = append(found, walk(path+"."+key, valueAt(ourMap, key), valueAt(helmsMap, key))...)
		}
	case ourList != nil && helmsList != nil:
		for i := range max(len(ourList), len(helmsList)) {
			found = append(found, walk(fmt.Sprintf("%s[%d]", path, i), itemAt(ourList, i), itemAt(helmsList, i))...)
		}
	// The encodings decide, so that 1 equals 1.0.
	case !reflect.DeepEqual(ours, helms) && encode(ours) != encode(helms):
		found = append(found, Difference{path, encode(ours), encode(helms)})
	}
	return found
}

func valueAt(fields map[string]any, key string) any {
	if value, ok := fields[key]; ok {
		return value
	}
	return missing{}
}

func itemAt(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return missing{}
}

func encode(value any) string {
	if _, ok := value.(missing); ok {
		return Absent
	}
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the value was decoded from JSON
	}
	return string(text)
}
