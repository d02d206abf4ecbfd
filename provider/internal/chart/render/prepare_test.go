package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
)

// It is not parallel, since other tests' charts would take the place of its own.
func TestAChartIsResolvedAndSentOnceForTheSameValues(t *testing.T) {
	from := charttest.New(t, charttest.Files{"templates/NOTES.txt": "{{ typeOf .Values.a }}"})
	w := &worker{}
	for _, row := range []struct {
		value  any
		isSent bool
		notes  string
	}{{int64(1), true, "int64"}, {int64(1), false, "int64"}, {1.0, true, "float64"}} {
		c, err := Prepare(from, map[string]any{"a": row.value})
		require.NoError(t, err)
		sent, err := w.pack(job{chart: c.chart})
		require.NoError(t, err)
		assert.Equal(t, row.isSent, sent.Chart != nil)
		assert.Equal(t, row.notes, rendered(t, c, install(t)).Notes)
	}
}

func TestAWorkerKeepsNothingThatATemplateHasSet(t *testing.T) {
	t.Parallel()
	c := chartOf(t, files{"values.yaml": "a: {b: default}", "templates/NOTES.txt": `{{ .Values.a.b }}{{ $_ := set .Values.a "b" "set" }}`})
	for range 2 {
		assert.Equal(t, "default", rendered(t, c, install(t)).Notes)
	}
}
