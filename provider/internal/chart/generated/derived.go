package generated

import (
	"maps"
	"slices"
	"strings"
)

// Replacing a text shorter than this all over a manifest might hit something else.
const shortestDerived = 8

// Derived returns the parts of values that a chart has made from random texts in a way that can't be undone, as by a hash.
// They differ in a render with other random texts, and not in one with the same, as a certificate or the time would.
func Derived(fresh, withOthers, withSame Values) (parts []string) {
	for entry, value := range fresh {
		lines, others, same := strings.Split(value, "\n"), strings.Split(withOthers[entry], "\n"), strings.Split(withSame[entry], "\n")
		if _, exists := withOthers[entry]; !exists || len(others) != len(lines) || len(same) != len(lines) {
			continue
		}
		for i, line := range lines {
			if line != others[i] && line == same[i] {
				parts = append(parts, differingWords(line, others[i])...)
			}
		}
	}
	slices.Sort(parts)
	return slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return len(part) < shortestDerived })
}

// differingWords returns the whole line if the two have no word in common.
func differingWords(line, other string) []string {
	words, others := strings.FieldsFunc(line, isSeparator), strings.FieldsFunc(other, isSeparator)
	differing := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
	if len(differing) == len(words) {
		return []string{line}
	}
	return differing
}

// Replacements returns the pairs, as strings.NewReplacer takes them, that put recovered texts into a manifest: as they are,
// in base64, and as parts of the values of Secrets.
func Replacements(texts []string, recovered map[int]string, fresh Values) []string {
	var plain, encoded []string
	for _, i := range slices.Sorted(maps.Keys(recovered)) {
		plain = append(plain, texts[i], recovered[i])
	}
	replacer := strings.NewReplacer(plain...)
	for _, value := range slices.Concat(slices.Sorted(maps.Values(fresh)), texts) {
		if replaced := replacer.Replace(value); replaced != value {
			encoded = append(encoded, encode(value), encode(replaced))
		}
	}
	return append(encoded, plain...)
}
