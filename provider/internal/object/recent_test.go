package object

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

func TestADocumentIsReadAsByWayOfJSON(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "# nothing", "{}", "a: [1, -2, 0x1f, 0o17, 017, 1_000, yes, ~, '1', [], {}]",
		"a: [1.0, 1.5, -0.0, 1e3, 1e21, 1e-7, 9223372036854775807, 9223372036854775808, 18446744073709551616]",
		"a: [2001-01-02, 2001-01-02T03:04:05Z, !!timestamp 2001-01-02, !!binary aGk=, \"\\u2028<\\0\"]",
		"a: !!binary /w==", "? !!binary /w==\n: a", "{1: a, 1.5: b, true: c}", "a: {~: b}", "a: .inf", "a: .nan",
		"a: &x {b: [1]}\nc: {<<: *x, d: *x}", "{a: 1, a: 2}", "a: 1\n---\nb: 2", "[a]", "a", "a: b: c",
	} {
		want, wantErr := decodeByJSON([]byte(text))
		got, err := decodeYAML([]byte(text))
		require.Equal(t, wantErr != nil, err != nil, text)
		if err != nil {
			assert.EqualError(t, err, wantErr.Error(), text)
		}
		assert.Equal(t, want, got, text)
	}
}
