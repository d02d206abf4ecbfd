package provider

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func properties(t *testing.T, text string) property.Map {
	t.Helper()
	var plain map[string]any
	require.NoError(t, json.Unmarshal([]byte(text), &plain))
	return toProperty(plain).AsMap()
}

func TestABadInputIsNamedByItsPath(t *testing.T) {
	t.Parallel()
	for text, path := range map[string]string{
		`{}`:                                                   "chart",
		`{"chart": "c", "timeout": 1.5}`:                       "timeout",
		`{"chart": "c", "timeout": 0}`:                         "timeout",
		`{"chart": "c", "maxHistory": -1}`:                     "maxHistory",
		`{"chart": "c", "nameSpace": "a"}`:                     "nameSpace",
		`{"chart": "c", "kubeconfig": ""}`:                     "kubeconfig",
		`{"chart": "c", "valueYamlFiles": ["values.yaml"]}`:    "valueYamlFiles[0]",
		`{"chart": "c", "crdPolicy": {"delete": "yes"}}`:       "crdPolicy.delete",
		`{"chart": "c", "readiness": [{"kind": "Job"}]}`:       "readiness[0]",
		`{"chart": "c", "labels": {"owner": "me"}}`:            "labels",
		`{"chart": "c", "expectedApis": ["example.com/Kind"]}`: "expectedApis",

		`{"chart": "c", "providesApis": ["example.com/Kind"]}`:                                    "providesApis",
		`{"chart": "c", "recreate": [{"kind": "Namespace"}]}`:                                     "recreate",
		`{"chart": "c", "exports": {"a": {"kind": "Secret", "name": "s", "jsonPath": ".data["}}}`: "exports",
		`{"chart": "c", "objects": []}`:                                                           "objects",
		`{"__manifests": true}`:                                                                   "objects",
		`{"__manifests": true, "objects": [], "values": {}}`:                                      "values",
	} {
		_, failures := decodeInputs(properties(t, text))
		if assert.Len(t, failures, 1, text) {
			assert.Equal(t, path, failures[0].Property, text)
		}
	}
	in, failures := decodeInputs(properties(t, `{"chart": "c", "maxHistory": 0}`).Set("timeout", unknownValue))
	assert.Empty(t, failures)
	assert.Equal(t, []any{300 * time.Second, 0}, []any{in.Waits.Timeout, in.MaxHistory})
	assert.True(t, in.unknown(&in.Waits.Timeout))
	assert.False(t, in.unknown(&in.MaxHistory))
}

func TestConfigIsReadFromText(t *testing.T) {
	t.Parallel()
	c, failures := decodeConfig(properties(t, `{"version": "1", "qps": "2.5", "deleteUnreachable": "true", "apiVersions": "[\"a.b/v1\"]", "kubeVersion": 1.34}`))
	assert.Empty(t, failures)
	assert.Equal(t, spec.Config{
		Kube: kube.Settings{QPS: 2.5, Burst: 1000}, Offline: dependency.Offline{APIVersions: []string{"a.b/v1"}, KubeVersion: "1.34"},
		DeleteUnreachable: true, PreviewMode: "auto", Driver: "secret", WatchComponents: true,
	}, c)
	_, failures = decodeConfig(properties(t, `{"kubeConfig": "typo", "burst": "many"}`))
	assert.Len(t, failures, 2)
}

func TestEverySettingHasAPlaceOfItsOwnThatTakesItsType(t *testing.T) {
	t.Parallel()
	samples := map[spec.Kind]string{
		spec.String: `"a"`, spec.Enum: `"a"`, spec.Boolean: "true", spec.Integer: "1", spec.Number: "1.5", spec.List: "[]", spec.Map: "{}", spec.Object: "{}",
	}
	taken := map[any]bool{}
	var check func([]spec.Field)
	check = func(fields []spec.Field) {
		for _, f := range fields {
			if f.Into == nil && assert.NotEmpty(t, f.Type.Fields, f.Name) {
				check(f.Type.Fields)
				continue
			}
			assert.False(t, taken[f.Into], f.Name)
			taken[f.Into] = true
			if _, raw := f.Into.(*property.Value); !raw {
				assert.NoError(t, json.Unmarshal([]byte(samples[f.Type.Kind]), f.Into), f.Name)
			}
		}
	}
	check(new(spec.Inputs).Fields())
	check((&spec.Inputs{Literal: true}).Fields())
	check(new(spec.Config).Fields())
}

func TestTheSettingsOfAFailedUpdateOverrideTheStoredOnes(t *testing.T) {
	t.Parallel()
	stored := properties(t, `{"chart": "c", "timeout": 9, "protectData": true, "atomic": true}`)
	tried, _ := decodeInputs(properties(t, `{"chart": "c", "disableHooks": true, "crdPolicy": {"delete": "always"}}`))
	in, _ := decodeInputs(withAttempted(stored, tried.attempted()))
	assert.Equal(t, plan.Policy{DisableHooks: true, Atomic: true, CRDs: plan.CRDPolicy{Upgrade: "safe", Delete: "always"}}, in.Policy)
	assert.Equal(t, 300*time.Second, in.Waits.Timeout)
	assert.Nil(t, in.ProtectData)

	const format1 = `{"timeout": 5, "disableHooks": false, "crdPolicy": {"upgrade": "", "delete": ""}, "kubeconfig": ""}`
	in, _ = decodeInputs(withAttempted(stored, json.RawMessage(format1)))
	assert.Equal(t, 5*time.Second, in.Waits.Timeout)
	assert.Equal(t, "unused", in.Policy.CRDs.Delete)
}
