package provider

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	} {
		_, failures := decodeInputs(properties(t, text))
		if assert.Len(t, failures, 1, text) {
			assert.Equal(t, path, failures[0].Property, text)
		}
	}
	in, failures := decodeInputs(properties(t, `{"chart": "c", "maxHistory": 0}`).Set("timeout", unknownValue))
	assert.Empty(t, failures)
	assert.Equal(t, []int{300, 0}, []int{in.Timeout, in.MaxHistory})
}

func TestConfigIsReadFromText(t *testing.T) {
	t.Parallel()
	c, failures := decodeConfig(properties(t, `{"version": "1", "qps": "2.5", "deleteUnreachable": "true", "apiVersions": "[\"a.b/v1\"]", "kubeVersion": 1.34}`))
	assert.Empty(t, failures)
	assert.Equal(t, config{
		QPS: 2.5, Burst: 1000, DeleteUnreachable: true, APIVersions: []string{"a.b/v1"}, KubeVersion: "1.34", PreviewMode: "auto", Driver: "secret",
	}, c)
	_, failures = decodeConfig(properties(t, `{"kubeConfig": "typo", "burst": "many"}`))
	assert.Len(t, failures, 2)
}

func TestEverySettingInTheTablesIsDecoded(t *testing.T) {
	t.Parallel()
	readFromRaw := []string{"values", "valueYamlFiles", "keyring", "expectedCrds"}
	for target, fields := range map[reflect.Type][]spec.Field{reflect.TypeFor[inputs](): spec.Inputs, reflect.TypeFor[config](): spec.Config} {
		tags := readFromRaw
		for field := range target.Fields() {
			tags = append(tags, field.Tag.Get("json"))
		}
		for _, f := range fields {
			assert.Contains(t, tags, f.Name)
		}
	}
}
