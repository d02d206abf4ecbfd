package object

import (
	"fmt"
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

func TestDocumentsOfOneTextShareOnlyTheirSchemas(t *testing.T) {
	t.Parallel()
	const text = "spec: {versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]}"
	documents := []Document{{Text: text}, {Text: text}}
	require.NoError(t, Decode(documents))
	first := Items(documents[0].Content, "spec", "versions")[0]
	second := Items(documents[1].Content, "spec", "versions")[0]
	first["name"] = "edited"
	assert.Equal(t, "v1", second["name"])
	schemaAt := func(version map[string]any) string {
		return fmt.Sprintf("%p", Field[any](version, "schema", "openAPIV3Schema"))
	}
	assert.Equal(t, schemaAt(first), schemaAt(second))
}
