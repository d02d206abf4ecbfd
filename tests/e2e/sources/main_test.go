// Package sources tests where charts and values come from, the provider's lesser settings, and its limits.
package sources

import (
	"fmt"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// start gives a test a stack whose charts go to the test's namespace.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	k, s := shared.New(t)
	s.SignIn(k)
	return k, s
}

// stamp is a ConfigMap named after its release, which says what chart it came from.
var stamp = e2e.ConfigMap(`"{{ .Release.Name }}"`, `{chart: "{{ .Chart.Name }}-{{ .Chart.Version }}"}`)

func chart(name, version string) chartserver.Chart {
	return chartserver.Chart{Name: name, Version: version, Files: map[string]string{"templates/stamp.yaml": stamp}}
}

func data(k *cluster.Kube, configMap, key string) string {
	return cluster.Field(k.Get("ConfigMap", configMap), ".data."+key)
}

func file(path string) string { return fmt.Sprintf(`{"fn::fileAsset": %q}`, path) }

func text(content string) string { return fmt.Sprintf(`{"fn::stringAsset": %q}`, content) }

var firstRevision = []string{"1 deployed"}
