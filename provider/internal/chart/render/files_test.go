package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWorkerIsSentOnlyTheFilesThatItsLastChartLacked(t *testing.T) {
	t.Parallel()
	text := []byte("abcd")
	chartWith := func(own, nested []byte) packedChart {
		return packedChart{Templates: []packedFile{{}, {Data: own}}, Subcharts: []packedChart{{Files: []packedFile{{Data: nested}}}}}
	}
	contents := func(chart packedChart) (all string) {
		chart.withFiles(func(file *packedFile) { all += string(file.Data) + ";" })
		return all
	}
	var sent sentFiles
	var kept keptFiles
	for _, c := range []struct {
		chart packedChart
		sends string
	}{
		{chartWith(text, text[2:]), ";abcd;cd;"},
		{chartWith(text[2:], text), ";;;"},
		{chartWith(text[:2], text), ";ab;;"},
		{packedChart{}, ""},
		{chartWith(text, text), ";abcd;abcd;"},
	} {
		var short, restored packedChart
		short, sent = sent.shorten(c.chart)
		restored, kept = kept.restore(short)
		assert.Equal(t, c.sends, contents(short))
		assert.Equal(t, contents(c.chart), contents(restored))
	}
}
