package source

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

func TestAChartMentionsWhatAnyOfItsFilesHas(t *testing.T) {
	t.Parallel()
	with := func(text string, subcharts ...*engine.Chart) *engine.Chart {
		return &engine.Chart{Metadata: &engine.Metadata{}, Raw: []*engine.File{{Data: []byte(text)}}, Subcharts: subcharts}
	}
	chart := newChart(engine.Helm3, with(`first.io {{ .Has "acme.cert-2.io/v1" }} apps Odd.Name`, with("one. two.\nlast.io")))
	for text, want := range map[string]bool{
		"first.io": true, "acme.cert-2.io": true, "cert-2.io": true, "last.io": true, "apps": true, "Odd.Name": true, "cert-2.io/v1": true,
		"other.io": false, "one.two": false, "batch": false, "cert-2.io/v2": false,
	} {
		assert.Equal(t, want, chart.Mentions(text), text)
	}
}
