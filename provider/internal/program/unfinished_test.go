package program

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

func TestRecordsAreReadAheadOnlyForADiffThatWillAskTheSame(t *testing.T) {
	withoutKubeconfig(t)
	written, err := Create(t.Context(), checkedCall(t, "", nil, nil), Write{Preview: true})
	require.NoError(t, err)
	state := written.Forecast.State
	refreshed := state
	refreshed.Status.Revision++

	for name, c := range map[string]struct {
		chart         Declaration
		inputs, later string
		prior         *release.State
		want          bool
	}{
		"an unchanged Chart":       {prior: &state, want: true},
		"a preview":                {chart: Declaration{Preview: true}, prior: &state},
		"a changed Chart":          {inputs: `{objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}]}`, prior: &state},
		"a refreshed state":        {prior: &refreshed},
		"a transformed kubeconfig": {later: `{kubeconfig: ./other}`, prior: &state},
	} {
		run := offlineRun(t, "")
		run.SetStack(NewStack(nil, map[urn.URN]string{web: release.EncodeState(&state)}, nil))
		Declare(run, web, c.chart)
		ExpectDiff(t.Context(), run, web, manifests(t, run, c.inputs))
		call := NewCall(t.Context(), run, web, manifests(t, run, c.later), c.prior)
		assert.Equal(t, c.want, call.resource.reading != nil && call.resource.reading.answers(call), name)
	}
}
