package typed

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func baseSchema() schema.PackageSpec { return spec.Schema("0.9.0") }

func TestTheClassIsAChartWithTypedValues(t *testing.T) {
	base := baseSchema()
	generated, _ := Schema(Package{Name: "web", Version: "v2.1", Description: "A shop.", Base: base}, objectOf(keyShapes{
		"replicaCount": {Kind: shape.Integer, Doc: "How many."},
		"port":         {Kind: shape.Union, Choices: []shape.Kind{shape.Integer, shape.String}},
		"web.ini":      mapOf(&shape.Shape{}),
		"hosts":        listOf(objectOf(keyShapes{"name": aString})),
	}))
	assert.Equal(t, baseSchema(), base, "the base schema is shared")
	assert.Equal(t, "2.1.0", generated.Version)
	assert.Equal(t, schema.BaseProviderRefSpec{Name: "helmchain", Version: "0.9.0"}, generated.ExtensionParameterization.BaseProvider)
	assert.Equal(t, base.PluginDownloadURL, generated.PluginDownloadURL)

	require.Len(t, generated.Resources, 1)
	class := generated.Resources[classToken("helmchain-web", "Web")]
	chart := base.Resources[spec.Chart]
	assert.True(t, class.IsComponent)
	assert.Contains(t, class.Description, "A shop.")
	assert.Empty(t, class.RequiredInputs)
	assert.ElementsMatch(t, append(slices.Collect(maps.Keys(chart.InputProperties)), ExtraValues), slices.Collect(maps.Keys(class.InputProperties)))
	assert.ElementsMatch(t, slices.Collect(maps.Keys(chart.Properties)), slices.Collect(maps.Keys(class.Properties)))
	assert.True(t, class.InputProperties["kubeconfig"].Secret)
	assert.Equal(t, chart.InputProperties["values"].TypeSpec, class.InputProperties[ExtraValues].TypeSpec)
	assert.Equal(t, "#/types/helmchain-web:index:Values", class.InputProperties["values"].Ref)

	values, err := json.Marshal(generated.Types["helmchain-web:index:Values"])
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "object", "properties": {
		"replicaCount": {"type": "integer", "description": "How many."},
		"port": {"oneOf": [{"type": "integer"}, {"type": "string"}]},
		"webIni": {"type": "object", "additionalProperties": {"$ref": "pulumi.json#/Any"}, "description": "The chart spells this key \"web.ini\"."},
		"hosts": {"type": "array", "items": {"$ref": "#/types/helmchain-web:index:Values_Hosts"}}
	}}`, string(values))
}

func TestAChartThatNamesNoKeyTakesAnyValues(t *testing.T) {
	base := baseSchema()
	for _, values := range []*shape.Shape{{}, mapOf(&shape.Shape{})} {
		generated, spelling := Schema(Package{Name: "crds", Base: base}, values)
		assert.Equal(t, base.Resources[spec.Chart].InputProperties["values"], generated.Resources[classToken("helmchain-crds", "Crds")].InputProperties["values"])
		assert.True(t, spelling.IsZero())
	}
}

func TestDocsStayText(t *testing.T) {
	for text, want := range map[string]string{
		"Plain, with `code`, \\ and {{ .Values.x }}.\n\n  Größe 名前\n": "Plain, with `code`, \\ and {{ .Values.x }}.\n\n  Größe 名前",
		"a\r\nb\rc\u2028d":               "a\nb\nc\nd",
		"a\x00\x1b\ufeff\u202eb":         "ab",
		"{{% ref nothing %}}":            "{{ % ref nothing %}}",
		"{{\x00% examples %}}":           "{{ % examples %}}",
		"service: api@internal":          "service: api&#64;internal",
		"a\n+build ignore":               "a\n`+build` ignore",
		"Such as\n```yaml\na: 1\n```\nb": "Such as\n\n    a: 1\n\nb",
	} {
		assert.Equal(t, want, docText(text))
	}
}
