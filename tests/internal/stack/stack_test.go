package stack_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestStackRunsAYAMLProgram(t *testing.T) {
	s := stack.New(t, nil, stack.Options{NoProvider: true})
	s.Program(`
config:
  password: {type: string, secret: true}
outputs:
  password: ${password}
`)
	assert.Contains(t, s.Fails("preview"), "password")
	s.SecretConfig("password", "hunter2")
	assert.NotContains(t, s.Up(), "warning")
	s.Unchanged()
	assert.Equal(t, map[string]any{"password": "hunter2"}, s.Outputs())
	state := s.State()
	assert.NotContains(t, state.Text, "hunter2")
	assert.NotNil(t, state.Find("pulumi:pulumi:Stack", "test-dev"))
	s.Destroy()
}

func TestProviderIsFoundAfterItsCLIIsKilled(t *testing.T) {
	s := stack.New(t, nil, stack.Options{NoProvider: true})
	run := s.StartProgram("bash", "-c", `(exec -a pulumi-resource-helmchain bash -c 'echo up; kill -STOP $$') & wait`)
	run.WaitFor("up")
	run.KillProvider()
	run.Succeeds()

	run = s.StartProgram("bash", "-c", `set -m; (exec -a pulumi-resource-helmchain tail -f /dev/null) & wait`)
	require.Eventually(t, func() bool {
		plugins, _ := run.Command.Plugins("pulumi-resource-helmchain")
		return len(plugins) == 1
	}, s.Timeout, 10*time.Millisecond)
	run.KillCLI()
	run.Fails()
	run.KillProvider()
}

func TestBothHelmsReachTheCluster(t *testing.T) {
	k := cluster.New(t, cluster.Options{}).For(t)
	s := stack.New(t, k.Cluster, stack.Options{NoProvider: true})
	chart := s.Chart("app", map[string]string{
		"templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}",
	})
	s.Helm(3, "install", "app", chart, "--namespace", k.Namespace)
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
	assert.Equal(t, "app\n", s.Helm(4, "list", "--short", "--namespace", k.Namespace))
}
