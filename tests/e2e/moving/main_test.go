// Package moving tests releases that move: to other credentials, clusters, names and namespaces, and between tools.
package moving

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared, second = &e2e.Shared{}, &e2e.Shared{Options: cluster.Options{Nodes: 1}}

func TestMain(m *testing.M) { e2e.Main(m, shared, second) }

// start gives a test a stack whose charts go to the test's namespace.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	k, s := shared.New(t)
	s.SignIn(k)
	return k, s
}

// twin returns a namespace in the second cluster that has the name of k's.
func twin(t *testing.T, k *cluster.Kube) *cluster.Kube {
	t.Helper()
	other := second.Kube(t).In(k.Namespace)
	other.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + k.Namespace + "}}")
	return other
}

func kubeconfig(k *cluster.Kube) string { return stack.InNamespace(k.Kubeconfig(), k.Namespace) }

// settings is a ConfigMap named after its release, whose colour comes from the values.
var settings = e2e.ConfigMap(`"{{ .Release.Name }}"`, `{colour: "{{ .Values.colour }}"}`)

func colour(k *cluster.Kube, release string) string {
	return cluster.Field(k.Get("ConfigMap", release), ".data.colour")
}

func uid(t *testing.T, k *cluster.Kube, kind, name string) types.UID {
	t.Helper()
	object := k.Get(kind, name)
	require.NotNil(t, object, "%s %s", kind, name)
	return object.GetUID()
}

var (
	firstRevision  = []string{"1 deployed"}
	secondRevision = []string{"1 superseded", "2 deployed"}
)
