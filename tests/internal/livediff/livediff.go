// Package livediff compares an object that helmchain left in a cluster with the one that the Helm CLI left in another
// cluster or namespace.
package livediff

import (
	"encoding/json"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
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
	var found []Difference
	whole := tree.Pair{Old: normalize(ours), New: normalize(helms), Added: ours == nil, Removed: helms == nil}
	for p := range (tree.Walker{Lists: tree.ByIndex}).Differences(whole, areAlikeCollections) {
		d := Difference{Ours: encodeSide(p.Old, p.Added), Helms: encodeSide(p.New, p.Removed)}
		if p.Path != "" {
			d.Path = "." + p.Path
		}
		// The encodings decide, so that 1 equals 1.0.
		if d.Ours != d.Helms {
			found = append(found, d)
		}
	}
	return found
}

func areAlikeCollections(p tree.Pair) bool {
	_, ourMap := p.Old.(map[string]any)
	_, helmsMap := p.New.(map[string]any)
	_, ourList := p.Old.([]any)
	_, helmsList := p.New.([]any)
	return ourMap && helmsMap || ourList && helmsList
}

func encodeSide(value any, isAbsent bool) string {
	if isAbsent {
		return Absent
	}
	return encode(value)
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the value was decoded from JSON
	}
	return string(text)
}
