package program

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

func TestAChartsOutputsSayWhetherItIsRetainedOnlyIfItsStateDoesNot(t *testing.T) {
	t.Parallel()
	const chart urn.URN = "urn:pulumi:dev::shop::helmchain:index:Chart::app"
	for name, c := range map[string]struct {
		byState         *bool
		byOutputs, want bool
	}{
		"taken off in a failed update": {byState: new(false), byOutputs: true},
		"set in a failed update":       {byState: new(true), want: true},
		"set under an earlier version": {byOutputs: true, want: true},
		"never set":                    {},
	} {
		states := map[urn.URN]string{urn.ReleaseOf(chart): release.EncodeState(&release.State{Retained: c.byState})}
		stack := NewStack(map[urn.URN]RemovalTerms{chart: {Retained: c.byOutputs}}, states, nil)
		assert.Equal(t, c.want, stack.retains(urn.ReleaseOf(chart)), name)
	}
}
