// Package engines_test shows helmVersion at work, with each Helm's own CLI as the oracle.
package engines_test

import (
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// start gives a test a stack whose charts go to its namespace.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	k, s := shared.New(t)
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	return k, s
}

// app makes the program one Chart, of the project's folder app.
func app(s *stack.Stack, inputs string, options ...string) {
	s.Resources(stack.Chart("app", "chart: ./app, "+inputs, options...))
}

func data(k *cluster.Kube, configMap string) any { return k.Get("ConfigMap", configMap).Object["data"] }
