package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// needing makes a manifest depend on an object of the release's namespace.
func needing(manifest, group, kind, name string) string {
	return annotated(manifest, `config.kubernetes.io/depends-on: "`+group+"/namespaces/{{ .Release.Namespace }}/"+kind+"/"+name+`"`)
}

func TestDependsOnOrdersApplyAndRemovalAndACycleFailsPreview(t *testing.T) {
	k, s := shared.New(t)
	// Without the annotation, a ConfigMap is written before a Deployment and removed after it.
	address := needing(e2e.ConfigMap("address", "{}"), "apps", "Deployment", "database")
	database, plain := e2e.Deployment("database", "held"), e2e.ConfigMap("plain", "{}")
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))

	s.Chart("app", templates(address, needing(database, "", "ConfigMap", "address"), plain))
	output := s.Fails("preview")
	assert.Contains(t, output, "form a cycle")
	assert.Contains(t, output, "ConfigMap "+k.Namespace+"/address -> Deployment "+k.Namespace+"/database")
	assert.Contains(t, output, "Deployment "+k.Namespace+"/database -> ConfigMap "+k.Namespace+"/address")

	s.Chart("app", templates(address, database, plain))
	run := s.Start(up...)
	run.WaitFor("waiting for Deployment " + k.Namespace + "/database")
	assert.Nil(t, k.Get("ConfigMap", "address"), "what it depends on is not ready")
	k.Release(k.Namespace, "database")
	run.Succeeds()

	k.Patch("ConfigMap", "address", "test", "{metadata: {finalizers: [example.com/hold]}}")
	run = s.Start(destroy...)
	run.WaitFor("waiting for ConfigMap " + k.Namespace + "/address")
	assert.False(t, cluster.Terminating(k.Get("Deployment", "database")))
	assert.NotNil(t, k.Get("Deployment", "database"), "what depends on it is not gone")
	k.Patch("ConfigMap", "address", "test", "{metadata: {finalizers: null}}")
	run.Succeeds()

	inOrder(t, writes(k), "create configmaps/plain", "create deployments/database", "create configmaps/address",
		"delete configmaps/address", "delete deployments/database", "delete configmaps/plain")
}
