package corpus

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProgramGivesEachChartItsInputsAndNeeds(t *testing.T) {
	charts := Charts{
		{Name: "crds", Namespace: "x", Path: "/a, b.tgz"},
		{Name: "app", Namespace: "x", Path: "/c.tgz", ValuesFile: "/c.yaml", Needs: []string{"crds"}, Inputs: map[string]any{"name": "no"}},
	}
	for as, want := range map[ResourceType]string{
		Helmchain: `
resources:
  crds: {type: helmchain:index:Chart, options: {}, properties: {chart: "/a, b.tgz", name: crds, namespace: x, createNamespace: true}}
  app:
    type: helmchain:index:Chart
    options: {dependsOn: ["${crds}"]}
    properties: {chart: /c.tgz, name: "no", namespace: x, createNamespace: true, valueYamlFiles: [{fn::fileAsset: /c.yaml}]}`,
		PeerChart: `
resources:
  namespace-x: {type: kubernetes:core/v1:Namespace, options: {}, properties: {metadata: {name: x}}}
  crds:
    type: kubernetes:helm.sh/v4:Chart
    options: {dependsOn: ["${namespace-x}"]}
    properties: {chart: "/a, b.tgz", name: crds, namespace: x}
  app:
    type: kubernetes:helm.sh/v4:Chart
    options: {dependsOn: ["${crds}", "${namespace-x}"]}
    properties: {chart: /c.tgz, name: "no", namespace: x, valueYamlFiles: [{fn::fileAsset: /c.yaml}]}`,
	} {
		program, err := charts.Program(as)
		require.NoError(t, err)
		assert.YAMLEq(t, want, program, as)
	}
}
