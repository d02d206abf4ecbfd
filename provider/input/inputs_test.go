package input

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
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func properties(t *testing.T, text string) property.Map {
	t.Helper()
	var plain map[string]any
	require.NoError(t, json.Unmarshal([]byte(text), &plain))
	return props.From(plain).AsMap()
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
		_, failures := Decode(properties(t, text), Files{})
		if assert.Len(t, failures, 1, text) {
			assert.Equal(t, path, failures[0].Property, text)
		}
	}
	in, failures := Decode(properties(t, `{"chart": "c", "maxHistory": 0}`).Set("timeout", props.Unknown), Files{})
	assert.Empty(t, failures)
	assert.Equal(t, []any{300 * time.Second, 0}, []any{in.Waits.Timeout, in.MaxHistory})
	assert.True(t, in.Unknown("timeout"))
	assert.False(t, in.Unknown("maxHistory"))
}

func TestConfigIsReadFromText(t *testing.T) {
	t.Parallel()
	c, failures := DecodeConfig(properties(t, `{"version": "1", "qps": "2.5", "deleteUnreachable": "true", "apiVersions": "[\"a.b/v1\"]", "kubeVersion": 1.34}`))
	assert.Empty(t, failures)
	assert.Equal(t, spec.Config{
		Kube: kube.Settings{QPS: 2.5, Burst: 1000}, Offline: dependency.Offline{APIVersions: []string{"a.b/v1"}, KubeVersion: "1.34"},
		DeleteUnreachable: true, PreviewMode: "auto", Driver: "secret", WatchComponents: true,
	}, c)
	_, failures = DecodeConfig(properties(t, `{"kubeConfig": "typo", "burst": "many"}`))
	assert.Len(t, failures, 2)
}

func TestEverySettingHasAPlaceOfItsOwnThatTakesItsType(t *testing.T) {
	t.Parallel()
	samples := map[spec.Kind]string{
		spec.String: `"a"`, spec.Enum: `"a"`, spec.Boolean: "true", spec.Integer: "1", spec.Number: "1.5", spec.List: "[]", spec.Map: "{}", spec.Object: "{}",
		spec.Switch: `"true"`,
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
	tried, _ := Decode(properties(t, `{"chart": "c", "disableHooks": true, "crdPolicy": {"delete": "always"}}`), Files{})
	in, _ := Decode(WithAttempted(stored, Attempted(tried)), Files{})
	assert.Equal(t, plan.Policy{DisableHooks: true, Atomic: true, CRDs: plan.CRDPolicy{Upgrade: "safe", Delete: "always"}}, in.Policy)
	assert.Equal(t, 300*time.Second, in.Waits.Timeout)
	assert.Nil(t, in.ProtectData)

	const format1 = `{"timeout": 5, "disableHooks": false, "crdPolicy": {"upgrade": "", "delete": ""}, "kubeconfig": ""}`
	in, _ = Decode(WithAttempted(stored, json.RawMessage(format1)), Files{})
	assert.Equal(t, 5*time.Second, in.Waits.Timeout)
	assert.Equal(t, "unused", in.Policy.CRDs.Delete)
}

func TestTheStacksPresentConfigIsReadOrRefused(t *testing.T) {
	t.Parallel()
	read, err := StackDataSettings(`{"allowDataLoss": "[\"ns/Secret/*\"]", "protectData": "true", "qps": "not for us to judge"}`)
	require.NoError(t, err)
	assert.Equal(t, spec.DataSettings{Protect: new(true), AllowLoss: []plan.Permission{"ns/Secret/*"}}, read)
	read, err = StackDataSettings(`{}`)
	require.NoError(t, err)
	assert.Zero(t, read)
	for config, want := range map[string]string{
		`{"protectData": "yes"}`:           "protectData must be a boolean",
		`{"allowDataLoss": "ns/Secret/a"}`: "allowDataLoss must be a list",
		`{"allowDataLoss": "[\"*\"]"}`:     "allowDataLoss[0] names no object",
		`{"allowDataLoss": "[\"a//b\"]"}`:  "allowDataLoss[0] names no object",
		`{`:                                "can't be read",
	} {
		_, err := StackDataSettings(config)
		assert.ErrorContains(t, err, want, config)
	}
}

func TestCheckIsNotShownWhatAnEarlierCheckAdded(t *testing.T) {
	t.Parallel()
	// ignoreChanges copies inputs from the state.
	old := properties(t, `{"chart": "c", "chartDigest": "a", "postRendererDigest": "b", "__parent": "p"}`)
	assert.Equal(t, properties(t, `{"chart": "c", "__parent": "p"}`), ToCheck(old, old, nil))
}

func TestAWithdrawnInputIsRefusedEvenIfItIsStored(t *testing.T) {
	t.Parallel()
	old := properties(t, `{"chart": "c", "allowDestructiveReplace": true}`)
	_, failures := Decode(ToCheck(old, old, nil), Files{})
	assert.ErrorContains(t, failures.Err(), "allowDestructiveReplace is not a known setting")
}
