package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

func TestRandomFunctionsAreNotedAndCanBeFixed(t *testing.T) {
	t.Parallel()
	for _, helm := range []engine.Version{engine.Helm3, engine.Helm4} {
		c := chartFor(t, helm, files{"templates/NOTES.txt": `{{ randAlphaNum 9 }} {{ tpl "{{ uuidv4 }}" . }} {{ randBytes 6 }} {{ randInt 10 99 | add 0 }}`})
		options := install(t)
		first := rendered(t, c, options)
		require.Equal(t, strings.Fields(first.Notes), first.Draws)

		options.Draws = map[int]string{1: "id", 2: "bytes", 3: "7"}
		again := rendered(t, c, options)
		assert.Equal(t, again.Draws[0]+" id bytes 7", again.Notes)
		assert.NotEqual(t, first.Draws[0], again.Draws[0])
		assert.NotContains(t, rendered(t, c, install(t)).Notes, " id ", "a worker forgets what was fixed")
	}
}

func TestALoopOverAMapDrawsInTheSameOrderEachTime(t *testing.T) {
	t.Parallel()
	c := chartOf(t, files{"templates/NOTES.txt": `{{ $all := dict }}{{ range splitList "" "jihgfedcba" }}{{ $_ := set $all . (upper .) }}{{ end }}` +
		`{{ keys $all | join "" }} {{ values $all | join "" }}`})
	assert.Equal(t, "abcdefghij ABCDEFGHIJ", rendered(t, c, install(t)).Notes)
}

func TestARenderIsSteadyUnlessItCallsOnChanceOrTheClock(t *testing.T) {
	t.Parallel()
	for template, steady := range map[string]bool{
		`now {{ "randAlpha" | upper }}`:            true,
		`{{ if false }}{{ randAlpha 9 }}{{ end }}`: true,
		`{{ randAlpha 9 }}`:                        false,
		`{{ tpl (print "{{ no" "w }}") . }}`:       false,
		`{{ date "2006" "no date" }}`:              false,
		`{{ encryptAES "key" "text" }}`:            false,
	} {
		for _, helm := range []engine.Version{engine.Helm3, engine.Helm4} {
			c := chartFor(t, helm, files{"templates/NOTES.txt": template})
			assert.Equal(t, steady, rendered(t, c, install(t)).Steady, template)
		}
	}
	assert.Len(t, templateFunctions, 211, "see whether a new function belongs in randomFunctions or varyingFunctions")
}
