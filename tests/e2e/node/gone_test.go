package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// slowToStop is a script that shuts down only when the test lets it.
const slowToStop = "trap 'note stopping; await go; note stopped; exit' TERM; note started; " + node.Idle

func TestADestroyWaitsForAPodToShutDown(t *testing.T) {
	k, s := node.New(t)
	s.Templates("driver", e2e.ConfigMap("driver", "{}"))
	s.Templates("app", e2e.InPod(node.Deployment("web", slowToStop), "serviceAccountName: web"), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}")
	s.Resources(stack.Chart("driver", "chart: ./driver"), stack.Chart("app", "chart: ./app", stack.DependsOn("driver")))
	s.Up("--skip-preview")
	node.Await(k, "started")

	run := s.Start("destroy", "--skip-preview")
	run.WaitFor("it is shutting down, with a grace period of 30s")
	assert.NotNil(t, k.Get("ServiceAccount", "web"))
	assert.NotNil(t, k.Get("ConfigMap", "driver"))
	node.Note(k, "go")
	run.Succeeds()
	assert.Contains(t, node.Notes(k), "stopped")
	assert.Empty(t, k.List("Pod", ""))
}

func TestAReplacedHookStartsOnceTheOldOneHasStopped(t *testing.T) {
	k, s := node.New(t)
	const hook = "{helm.sh/hook: pre-install}"
	s.Templates("app", node.Job("migrate", hook, slowToStop))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1"))
	s.Fails("up", "--skip-preview")
	node.Await(k, "started")

	s.Templates("app", node.Job("migrate", hook, "note again"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	run := s.Start("up", "--skip-preview")
	run.WaitFor("it is shutting down")
	node.Await(k, "stopping")
	node.Note(k, "go")
	run.Succeeds()
	assert.Equal(t, []string{"started", "stopping", "go", "stopped", "again"}, node.Notes(k))
}
