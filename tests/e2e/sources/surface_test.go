package sources

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestPostRendererDescriptionLabelsAndDriverReachTheRelease(t *testing.T) {
	k, s := start(t)
	s.Templates("app", stamp)
	program := func(replacement, driver string) {
		s.Resources(
			stack.Chart("filtered", fmt.Sprintf(`chart: ./app, postRenderer: {command: sed, args: ["s/app-1.0.0/%s/"]}`, replacement)),
			stack.Chart("described", "chart: ./app, description: For the shop, labels: {team: payments}"),
			stack.Provider("stored", "driver: "+driver),
			stack.Chart("in-config-maps", "chart: ./app, values: {round: "+driver+"}", stack.Using("stored")))
	}

	program("$HOME; *", "configmap")
	s.Up("--skip-preview")
	assert.Equal(t, "$HOME; *", data(k, "filtered", "chart"), "no shell reads the arguments")
	assert.Contains(t, s.Helm(3, "history", "described"), "For the shop")
	assert.Equal(t, "described\n", s.Helm(3, "list", "--short", "--selector", "team=payments"))
	s.Env("HELM_DRIVER", "configmap")
	assert.Equal(t, "in-config-maps\n", s.Helm(3, "list", "--short"))
	s.Env("HELM_DRIVER", "")

	program("other", "secret")
	s.Up("--skip-preview")
	assert.Equal(t, "other", data(k, "filtered", "chart"))
	assert.Len(t, k.List("ConfigMap", "owner=helm"), 2, "a release stays where its records are")
	assert.Empty(t, stack.History(k, "in-config-maps"))
}

func TestQPSAndBurstLimitRequests(t *testing.T) {
	k, s := start(t)
	s.Templates("app", stamp)
	kubeconfig, throttled := k.Account("cluster-admin", true)
	// At this rate, all that a provider may ever send is its burst.
	s.Resources(
		stack.Provider("small", fmt.Sprintf("qps: 0.0001, burst: 4, kubeconfig: %q", s.Write("throttled", stack.InNamespace(kubeconfig, k.Namespace)))),
		stack.Provider("large", "qps: 0.0001, burst: 500"),
		stack.Chart("stalled", "chart: ./app", stack.Using("small")),
		stack.Chart("finished", "chart: ./app", stack.Using("large")))

	s.Start("up", "--skip-preview", "--continue-on-error")
	k.Eventually("the small burst to be spent", func() bool { return len(k.Requests(throttled)) >= 4 })
	k.WaitFor("Secret", "sh.helm.release.v1.finished.v1", cluster.Has(".metadata.labels.status", "deployed"))
	assert.Len(t, k.Requests(throttled), 4)
}

func TestRepositoriesAndRegistriesAreReachedThroughHTTPSProxy(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	secured := chartserver.Options{TLS: true, Username: "ci", Password: password}
	repository, registry := chartserver.NewRepository(t, secured), chartserver.NewRegistry(t, secured)
	repository.Publish(chart("app", "1.0.0"))
	registry.Publish(chart("app", "2.0.0"))

	for repo, server := range map[string]*chartserver.Server{"https://%s": repository.Server, "oci://%s/charts": registry.Server} {
		proxy, connections := e2e.Tunnel(t, server.Host)
		s.Env("HTTPS_PROXY", proxy)
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: app, repositoryOpts: {repo: %q, username: ci, password: %s, caFile: %s}",
			fmt.Sprintf(repo, chartserver.ProxiedHost), password, text(string(server.CA)))))
		s.Must("preview")
		assert.Positive(t, connections.Load(), repo)
		assert.NotEmpty(t, server.Requests(), repo)
	}
}
