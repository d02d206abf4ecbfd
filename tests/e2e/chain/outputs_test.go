package chain

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const loadBalancer = `apiVersion: v1
kind: Service
metadata: {name: front}
spec: {type: LoadBalancer, ports: [{port: 80}]}
`

func TestOutputsDescribeTheReleaseAndAreKnownInPreview(t *testing.T) {
	k, s, _ := start(t)
	s.Chart("shop", map[string]string{
		"Chart.yaml":          "apiVersion: v2\nname: shop\nversion: 1.2.3\nappVersion: v9\n",
		"crds/widgets.yaml":   e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec),
		"templates/all.yaml":  e2e.Documents(loadBalancer, e2e.Deployment("api", "")),
		"templates/NOTES.txt": "Welcome to {{ .Release.Name }}",
	})
	s.Resources(stack.Chart("app", "chart: ./shop, name: store"), `outputs:
  status: ${app.status}
  resourceNames: ${app.resourceNames}
  notes: ${app.notes}
  crd: ${app.provides.crds[0].name}
  versions: ${app.provides.crds[0].versions}
  loadBalancers: ${app.loadBalancers}
`)
	expected := func(loadBalancers string) string {
		return fmt.Sprintf(`{
			"status": {"name": "store", "namespace": %[1]q, "revision": 1, "status": "deployed",
				"chart": "shop", "version": "1.2.3", "appVersion": "v9"},
			"resourceNames": {"Deployment.apps/apps/v1": ["%[1]s/api"], "Service/v1": ["%[1]s/front"]},
			"notes": "Welcome to store", "crd": "widgets.%[2]s", "versions": ["v1"], "loadBalancers": %[3]s
		}`, k.Namespace, e2e.Group(k), loadBalancers)
	}

	assert.JSONEq(t, expected(`"`+stack.Unknown+`"`), asJSON(t, s.Report("preview").Outputs()))

	outputs := s.Report("up", "--skip-preview").Outputs()
	address := cluster.Field(k.Get("Service", "front"), ".status.loadBalancer.ingress[0].ip")
	assert.JSONEq(t, expected(fmt.Sprintf(`{"%s/front": [%q]}`, k.Namespace, address)), asJSON(t, outputs))
	assert.Empty(t, s.Saved().Find(stack.ChartType, "app").StackTrace, "it would be a quarter of the state")
}

func TestSecretsNullsAndUnknownsSurviveDeepInValues(t *testing.T) {
	const password = "correct-horse-battery"
	k, s, _ := start(t)
	s.Templates("first", settings)
	s.Chart("app", map[string]string{
		"values.yaml":       "deep: {probe: {path: /health, port: 80}}",
		"crds/widgets.yaml": e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec),
		"templates/all.yaml": `{{ $_ := required "an unknown became empty" (index .Values.deep.list 1).when }}` + "\n" +
			e2e.ConfigMap("app", `{deep: {{ toJson .Values.deep | quote }} }`),
		"templates/NOTES.txt": "Log in with {{ (index .Values.deep.list 0).password }}",
	})
	// The YAML host sends a null in a list, but drops one from a map.
	s.Resources(stack.Chart("first", "chart: ./first"), stack.Chart("app", `chart: ./app,
        valueYamlFiles: [{"fn::stringAsset": "deep: {probe: {path: null}}"}],
        values: {deep: {list: [{password: {"fn::secret": `+password+`}}, {when: "${first.lastApplied}"}, null]}}`),
		"outputs:\n  when: ${first.lastApplied}\n  notes: ${app.notes}\n  kind: ${app.provides.crds[0].kind}\n")

	preview := s.Report("preview", "--diff")
	assert.Equal(t, stack.Unknown, preview.Outputs()["when"])
	assert.Equal(t, "Widget", preview.Outputs()["kind"], "provides is neither secret nor unknown")
	assert.Regexp(t, `when\s*: \[unknown\]`, preview.Output)

	up := s.Report("up", "--skip-preview", "--diff")
	assert.JSONEq(t, fmt.Sprintf(`{"probe": {"port": 80}, "list": [{"password": %q}, {"when": %q}, null]}`,
		password, up.Outputs()["when"]), data(k, "app", "deep"))
	assert.NotContains(t, preview.Output+up.Output+s.Saved().Text, password)
	assert.Equal(t, "Log in with "+password, s.Outputs()["notes"])
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
