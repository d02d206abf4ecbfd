package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// HasLine reports whether one line of a text has all the parts.
func HasLine(text string, parts ...string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}

// AssertLine asserts HasLine.
func AssertLine(t testing.TB, text string, parts ...string) {
	t.Helper()
	assert.True(t, HasLine(text, parts...), "no line has all of %q:\n%s", parts, text)
}

// AssertNoLine asserts the opposite.
func AssertNoLine(t testing.TB, text string, parts ...string) {
	t.Helper()
	assert.False(t, HasLine(text, parts...), "a line has all of %q:\n%s", parts, text)
}
