package typed

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// inputsIn reads YAML, where `unknown` is a value that a preview lacks, and {secret: x} is x as a secret.
func inputsIn(t *testing.T, text string) property.Map {
	t.Helper()
	var plain any
	require.NoError(t, yaml.Unmarshal([]byte(text), &plain))
	return props.Convert(nil, props.From(plain), func(_ []any, v property.Value) (property.Value, bool) {
		if v.IsMap() && !v.AsMap().Get("secret").IsNull() {
			v = v.AsMap().Get("secret").WithSecret(true)
		}
		if v.IsString() && v.AsString() == "unknown" {
			return props.Unknown.WithSecret(v.Secret()), true
		}
		return v, false
	}).AsMap()
}

func TestExtraValuesAreMergedOverValues(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ given, want string }{
		"neither":            {"{}", "{}"},
		"values alone":       {"{values: {a: 1}}", "{values: {a: 1}}"},
		"extra alone":        {"{extraValues: {a: 1}}", "{values: {a: 1}}"},
		"maps merge":         {"{values: {m: {a: 1, b: 1}}, extraValues: {m: {b: 2}}}", "{values: {m: {a: 1, b: 2}}}"},
		"a list replaces":    {"{values: {l: [1, 2]}, extraValues: {l: []}}", "{values: {l: []}}"},
		"a null stays":       {"{values: {a: 1}, extraValues: {a: null}}", "{values: {a: null}}"},
		"a secret leaf":      {"{values: {a: {secret: x}}, extraValues: {b: 1}}", "{values: {a: {secret: x}, b: 1}}"},
		"into a secret":      {"{values: {m: {secret: {a: 1}}}, extraValues: {m: {b: 1}}}", "{values: {m: {secret: {a: 1, b: 1}}}}"},
		"a secret over":      {"{values: {a: 1}, extraValues: {secret: {b: 1}}}", "{values: {secret: {a: 1, b: 1}}}"},
		"unknown over":       {"{values: {a: 1}, extraValues: unknown}", "{values: unknown}"},
		"a map over unknown": {"{values: {m: unknown}, extraValues: {m: {a: {secret: x}}}}", "{values: {m: {secret: unknown}}}"},
		"a text replaces it": {"{values: {a: unknown}, extraValues: {a: x}}", "{values: {a: x}}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, inputsIn(t, c.want).AsMap(), Parameter{Defaults: map[string]any{}}.ChartInputs(inputsIn(t, c.given)).AsMap())
		})
	}
}

func TestThePackageSaysWhichChartUnlessTheProgramDoes(t *testing.T) {
	t.Parallel()
	parameter := Parameter{Defaults: map[string]any{"chart": "app", "version": "1.0.0", "repositoryOpts": map[string]any{"repo": "r"}}}
	for given, want := range map[string]string{
		"namespace: shop":                     "chart: app, version: 1.0.0, repositoryOpts: {repo: r}, namespace: shop",
		"version: 1.0.1, chart: null":         "chart: app, version: 1.0.1, repositoryOpts: {repo: r}",
		"chart: app":                          "chart: app, version: 1.0.0, repositoryOpts: {repo: r}",
		"repositoryOpts: {username: me}":      "chart: app, version: 1.0.0, repositoryOpts: {repo: r, username: me}",
		"repositoryOpts: {repo: mirror}":      "chart: app, version: 1.0.0, repositoryOpts: {repo: mirror}",
		"chart: mirror/app":                   "chart: mirror/app, version: 1.0.0",
		"chart: b, repositoryOpts: {repo: m}": "chart: b, version: 1.0.0, repositoryOpts: {repo: m}",
	} {
		t.Run(given, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, inputsIn(t, "{"+want+"}").AsMap(), parameter.ChartInputs(inputsIn(t, "{"+given+"}")).AsMap())
		})
	}
}

func TestTwoChartsCannotShareAPackagesName(t *testing.T) {
	t.Parallel()
	const first = `{"defaults": {"version": "1.0.0"}}`
	var served Extensions
	require.NoError(t, served.Add("app", []byte(first)))
	require.NoError(t, served.Add("app", []byte(first)))
	require.ErrorContains(t, served.Add("app", []byte(strings.Replace(first, "1.0.0", "2.0.0", 1))), "add one of them with --name")
	require.ErrorContains(t, served.Add("db", []byte("{")), "the SDK of the typed chart db can't be read")

	parameter, found := served.Find("app")
	assert.True(t, found)
	assert.Equal(t, "1.0.0", parameter.Defaults["version"])
	_, found = served.Find("db")
	assert.False(t, found)
}
