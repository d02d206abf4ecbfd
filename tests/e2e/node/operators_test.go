package node

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// With revertOnDeletion, Flagger holds the Canary by a finalizer until it has scaled the Deployment up again. It waits for
// that only as long as the interval allows, and otherwise tries again half a minute later.
const canary = `apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web}
spec:
  provider: kubernetes
  revertOnDeletion: true
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  service: {port: 80}
  analysis: {interval: 12s, iterations: 1, threshold: 1}
`

// Flagger's probes pass options that busybox's wget doesn't take.
const wget = "#!/bin/sh\nfor url; do :; done\nexec busybox wget -q --spider $url\n"

const canaries = "canaries.flagger.app"

var heldByFlagger = cluster.Has(".metadata.finalizers[0]", "finalizer.flagger.app")

// flaggerChart writes a chart with a Canary, its Deployment, and a Flagger that watches only k's namespace.
func flaggerChart(t *testing.T, k *cluster.Kube, s *stack.Stack) string {
	t.Helper()
	node.Load(t, "ghcr.io/fluxcd/flagger:1.44.0", map[string][]byte{"flagger": binary(t, tools.Flagger), "bin/wget": []byte(wget)})
	chart := withOperator(t, s, "flagger-1.44.0.tgz", node.Deployment("web", node.Idle), canary)
	s.Write("app/values.yaml", "flagger: {namespace: "+k.Namespace+"}")
	return chart
}

func TestSmokeFlaggerFinalizesItsCanaryBeforeItIsRemoved(t *testing.T) {
	k, s := node.New(t)
	flaggerChart(t, k, s)
	s.Resources(stack.Chart("app", "chart: ./app, readiness: [{kind: Canary, jsonPath: .status.phase, value: Initialized}]"))
	s.Up()
	require.True(t, heldByFlagger(k.Get(canaries, "web")))
	require.NotNil(t, k.Get("Deployment", "app-flagger"))
	require.NotNil(t, k.Get("Deployment", "web-primary"))

	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get(canaries, "web"))
	assert.Nil(t, k.Get("Deployment", "app-flagger"))
	k.WaitFor("Deployment", "web-primary", cluster.Gone)
}

// The control: Helm deletes the operator first, so nothing is left to take the finalizer off.
func TestHelmLeavesFlaggersCanaryStuck(t *testing.T) {
	k, s := node.New(t)
	s.Helm(3, "install", "control", flaggerChart(t, k, s))
	k.WaitFor(canaries, "web", heldByFlagger)

	s.Helm(3, "uninstall", "control")
	k.Eventually("the pods to go", func() bool { return len(k.List("Pod", "app.kubernetes.io/name=flagger")) == 0 })
	stuck := k.Get(canaries, "web")
	assert.True(t, cluster.Terminating(stuck) && heldByFlagger(stuck), "the Canary is %v", stuck)
}

// The node has no image of PostgreSQL, so the operator gets as far as creating the database's claim and first pod.
const database = `apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: db}
spec:
  instances: 1
  imageName: example.invalid/postgresql:17
  storage: {size: 1Gi}
  maxSyncReplicas: {{ .Values.maxSyncReplicas | default 0 }}
`

func TestCloudNativePGAdmitsAClusterFromItsOwnChart(t *testing.T) {
	const kind = "clusters.postgresql.cnpg.io"
	k, s := node.New(t)
	manager := binary(t, tools.CloudNativePG)
	// The second is the copy that the operator hands to a database's pods.
	node.Load(t, "ghcr.io/cloudnative-pg/cloudnative-pg:1.30.0",
		map[string][]byte{"manager": manager, "operator/manager_" + runtime.GOARCH: manager})
	chart := withOperator(t, s, "cloudnative-pg-0.29.0.tgz", database)
	assert.Contains(t, s.StartHelm(3, "install", "app", chart).Fails(), `no matches for kind "Cluster"`)

	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Up()
	// Only the mutating webhook fills this in.
	assert.Equal(t, "logical", cluster.Field(k.Get(kind, "db"), ".spec.postgresql.parameters.wal_level"))
	k.WaitFor("PersistentVolumeClaim", "db-1", cluster.Exists)
	// Neither those defaults nor the certificate that the operator gave its webhooks count as drift.
	s.Preview("--refresh", "--expect-no-changes", "--diff")

	s.Resources(stack.Chart("app", "chart: ./app, values: {maxSyncReplicas: 3}"))
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "vcluster.cnpg.io", "must be lower than the number of instances")

	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get(kind, "db"))
	assert.Nil(t, k.Get("Deployment", "app-cloudnative-pg"))
	assert.Nil(t, k.Get("ValidatingWebhookConfiguration", "cnpg-validating-webhook-configuration"))
	k.WaitFor("PersistentVolumeClaim", "db-1", cluster.Gone)
}

// withOperator writes the chart ./app, which has a public chart as its dependency, and returns its path.
func withOperator(t *testing.T, s *stack.Stack, archive string, manifests ...string) string {
	t.Helper()
	operator, err := os.ReadFile(filepath.Join(tools.Charts(t), archive))
	require.NoError(t, err)
	return s.Chart("app", map[string]string{"charts/" + archive: string(operator), "templates/all.yaml": e2e.Documents(manifests...)})
}

func binary(t *testing.T, tool tools.Tool) []byte {
	t.Helper()
	path, err := tools.Path(tool)
	require.NoError(t, err)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}
