package typed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOptionsOfAClassNameTheInputsOfItsChart(t *testing.T) {
	t.Parallel()
	inner := objectOf(keyShapes{"a.b": aString})
	spelling, _ := spellingOf(t, objectOf(keyShapes{"a.b": inner, "list": listOf(inner), "map": mapOf(inner)}))
	parameter := Parameter{Spelling: spelling}
	for given, want := range map[string]string{
		"version":               "version",
		"*":                     "*",
		"values":                "values",
		"values.other.aB":       "values.other.aB",
		"values.aB.aB":          `values["a.b"]["a.b"]`,
		`values["a.b"]["a.b"]`:  `values["a.b"]["a.b"]`,
		"values.list[0].aB":     `values.list[0]["a.b"]`,
		"values.list[*].aB":     `values.list[*]["a.b"]`,
		"values.map.aB.aB":      `values.map.aB["a.b"]`,
		"extraValues.aB":        "values.aB",
		`extraValues["a.b"][0]`: `values["a.b"][0]`,
	} {
		path, err := parameter.ChartPath(given)
		require.NoError(t, err)
		assert.Equal(t, want, path)
	}
	for _, all := range []string{"extraValues", "extraValues.*"} {
		_, err := parameter.ChartPath(all)
		assert.ErrorContains(t, err, "extraValues.KEY")
	}
}
