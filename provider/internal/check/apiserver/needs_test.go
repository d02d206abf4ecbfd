package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func parse(t *testing.T, kind, rest string) object.Object {
	t.Helper()
	versions := map[string]string{
		"Pod": "v1", "ConfigMap": "v1", "PodDisruptionBudget": "policy/v1", "Widget": "example.com/v1", "Gadget": "example.com/v1", "Exception": "rules.io/v1",
	}
	objects, err := object.Parse(object.Split("test", "{apiVersion: "+versions[kind]+", kind: "+kind+", "+rest+"}"))
	require.NoError(t, err)
	return objects[0]
}

func TestOnlyAReferenceIsTakenForOne(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]bool{
		"metadata: {name: x}, spec: {serviceAccountName: web}":                       true,
		"metadata: {name: x}, spec: {volumes: [{name: a, configMap: {name: web}}]}":  true,
		"metadata: {name: x, annotations: {inject-from: shop/web}}":                  true,
		"metadata: {name: web, labels: {app: web}}, spec: {selector: {app: web}}":    false,
		"metadata: {name: x, annotations: {meta.helm.sh/release-name: web}}":         false,
		"metadata: {name: x}, spec: {containers: [{name: web, image: example/web}]}": false,
	} {
		assert.Equal(t, want, refersTo(parse(t, "Pod", fields), "web"), fields)
	}
}

func TestWhatAnObjectMayNeedWithoutNamingIt(t *testing.T) {
	t.Parallel()
	const other = "metadata: {name: other}"
	pod := parse(t, "Pod", "metadata: {name: web}, spec: {containers: []}")
	widget := parse(t, "Widget", "metadata: {name: web}")
	assert.True(t, mayNeed(pod, parse(t, "PodDisruptionBudget", other)))
	assert.True(t, mayNeed(pod, parse(t, "Exception", other+", spec: {names: [web]}")))
	assert.True(t, mayNeed(widget, parse(t, "Gadget", other)))
	assert.False(t, mayNeed(pod, parse(t, "Exception", other+", spec: {names: [db]}")))
	assert.False(t, mayNeed(pod, parse(t, "ConfigMap", other)))
	assert.False(t, mayNeed(widget, parse(t, "Widget", other)))
	assert.False(t, mayNeed(widget, parse(t, "PodDisruptionBudget", other)))
}
