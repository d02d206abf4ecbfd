package chain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func kept(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", annotations: {helm.sh/resource-policy: keep}}}"
}

func TestUpgradePrunesAndDestroyRemovesAllButKeptObjects(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("app", e2e.ConfigMap("changed", "{colour: red, dropped: x}"), e2e.ConfigMap("pruned", "{}"), kept("kept-early"), kept("kept"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Up("--skip-preview")
	uid := k.Get("ConfigMap", "changed").GetUID()

	s.Templates("app", e2e.ConfigMap("changed", "{colour: blue}"), e2e.ConfigMap("added", "{}"), kept("kept"))
	s.Up()
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, "app"))
	assert.Equal(t, []string{"added", "changed", "kept", "kept-early", "kube-root-ca.crt"}, remaining(k))
	assert.Equal(t, map[string]any{"colour": "blue"}, k.Get("ConfigMap", "changed").Object["data"])
	assert.Equal(t, uid, k.Get("ConfigMap", "changed").GetUID())

	s.Destroy("--skip-preview")
	assert.Equal(t, []string{"kept", "kept-early", "kube-root-ca.crt"}, remaining(k))
	assert.Empty(t, stack.History(k, "app"))
	assert.Empty(t, k.List("Lease", ""))
}
