package bounds

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestOnlyAChartThatCallsOnChanceIsProbedForGeneratedFields(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	// Each render that sees the cluster leaves a lookup in the audit log.
	s.Chart("app", map[string]string{
		"templates/NOTES.txt": `{{ $_ := lookup "v1" "ConfigMap" .Release.Namespace .Values.mark }}Welcome`,
		"templates/all.yaml":  e2e.ConfigMap("app", `{text: "{{ tpl .Values.text . }}"}`),
	})
	renders := func(mark string) int {
		return len(slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return r.Object.Name != mark }))
	}
	s.Resources(stack.Chart("app", "chart: ./app, values: {mark: first, text: red}"))
	s.Up("--skip-preview")

	s.Resources(stack.Chart("app", "chart: ./app, values: {mark: steady, text: blue}"))
	assert.NotContains(t, s.Preview(), "(generated)")
	assert.Equal(t, 1, renders("steady"))

	s.Resources(stack.Chart("app", `chart: ./app, values: {mark: random, text: "{{ randAlpha 16 }}"}`))
	assert.Contains(t, s.Preview(), "(generated)")
	assert.Greater(t, renders("random"), 1)
}
