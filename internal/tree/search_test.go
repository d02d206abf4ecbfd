package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHasTextGivesEachStringWithItsKeys(t *testing.T) {
	t.Parallel()
	value := map[string]any{"a": []any{map[string]any{"b": "x"}, "y"}, "c": "z", "d": 1}
	var seen []string
	assert.False(t, HasText(value, func(keys []string, text string) bool {
		seen = append(seen, strings.Join(keys, ".")+"="+text)
		return false
	}))
	assert.ElementsMatch(t, []string{"a.b=x", "a=y", "c=z"}, seen)
	assert.True(t, Contains(value, "x"))
	assert.False(t, Contains(value, "b"), "a key is no value")
}
