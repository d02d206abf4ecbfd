// Package chain tests the main job: previewing, installing and destroying charts that depend on each other.
package chain

import (
	"slices"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// start gives a test a stack whose charts go to the test's namespace, and the user that the stack acts as.
func start(t *testing.T) (k *cluster.Kube, s *stack.Stack, user string) {
	t.Helper()
	k, s = shared.New(t)
	return k, s, s.SignIn(k)
}

func writes(k *cluster.Kube, user string) []cluster.Request {
	return slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return !r.IsWrite() })
}

func data(k *cluster.Kube, configMap, key string) string {
	return cluster.Field(k.Get("ConfigMap", configMap), ".data."+key)
}

// settings is a ConfigMap named after its release, whose colour and size come from the values.
var settings = e2e.ConfigMap(`"{{ .Release.Name }}"`, `{colour: "{{ .Values.colour }}", size: "{{ .Values.size }}"}`)

var firstRevision = []string{"1 deployed"}
