package object

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATextIsParsedOnceWhileItIsRecent(t *testing.T) {
	t.Parallel()
	m := memory{limit: 10}
	of := func(text string) *parse { return m.parsesOf([]Document{{Text: text}})[0] }
	first := of("a: 1")
	assert.Same(t, first, of("# Source: app/templates/a.yaml\na: 1"))
	assert.NotSame(t, first, of("a: 2"))
	of(strings.Repeat("b", 20))
	assert.Same(t, first, of("a: 1"), "it is among the older ones")
	for _, letter := range []string{"c", "d", "e"} {
		of(strings.Repeat(letter, 20))
	}
	assert.NotSame(t, first, of("a: 1"))
}

func TestAFaultHasTheLineOfItsOwnText(t *testing.T) {
	t.Parallel()
	const broken = "a: 1\nb: c: d"
	assert.ErrorContains(t, Decode([]Document{{Text: broken}}), "line 2")
	assert.ErrorContains(t, Decode([]Document{{Text: "# Source: a.yaml\n" + broken}}), "line 3")
}
