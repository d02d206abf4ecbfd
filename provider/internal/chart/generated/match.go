package generated

import (
	"math"
	"strings"
	"unicode"
)

// match is a part of a stored value that may be the earlier form of a random text. fit is higher the more alike their surroundings are.
type match struct {
	value string
	fit   int
}

// whole is the fit of a value that is nothing but the random text.
const whole = math.MaxInt

// reach is how far the surroundings of a text are compared.
const reach = 200

// counterparts returns what may stand in a stored value where a fresh one has a random text. The rest of the value may
// have changed too, as a URL's host does. So a part counts if the rest of its line is the same, or else if it has the
// text's shape and the same characters next to it.
func counterparts(fresh string, at, size int, stored string) (matches []match) {
	if size == len(fresh) && stored != "" {
		return []match{{stored, whole}}
	}
	text, before, after := fresh[at:at+size], "\n"+fresh[:at], fresh[at+size:]+"\n"
	lineStart, lineEnd := before[strings.LastIndex(before, "\n"):], after[:strings.Index(after, "\n")+1]
	stored = "\n" + stored + "\n"
	consider := func(start, end int) {
		left, right := commonSuffix(before[max(0, len(before)-reach):], stored[:start]), commonPrefix(after[:min(len(after), reach)], stored[end:])
		// What the fresh value has too was not generated.
		if left > 0 && right > 0 && !strings.Contains(fresh, stored[start:end]) {
			matches = append(matches, match{stored[start:end], left + right})
		}
	}
	for start := 1; start < len(stored); start++ {
		if strings.HasSuffix(stored[:start], lineStart) {
			line := stored[start : start+strings.Index(stored[start:], "\n")+1]
			if part, same := strings.CutSuffix(line, lineEnd); same && !strings.Contains(text, "\n") {
				consider(start, start+len(part))
			}
		}
		if end := start + size; end < len(stored) && stored[start-1] == before[len(before)-1] && hasShapeOf(text, stored[start:end]) {
			consider(start, end)
		}
	}
	return matches
}

// hasShapeOf is false for a part that has spaces or punctuation where the random text has none.
func hasShapeOf(text, part string) bool {
	for _, is := range []func(rune) bool{unicode.IsSpace, isSeparator} {
		if strings.ContainsFunc(part, is) && !strings.ContainsFunc(text, is) {
			return false
		}
	}
	return true
}

// isSeparator is false for the characters of base64, of which one random text may well have fewer than another.
func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '+' && r != '/'
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
