// Package platform tests what a whole platform needs beside plain charts: manifests, patches, exports, tests, recreated
// objects, CRDs that Jobs install, the providers of pulumi-kubernetes, and targeting.
package platform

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

// start gives a test a stack whose default namespace is the test's own.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	k, s := shared.New(t)
	s.Kubeconfig(kubeconfig(k))
	return k, s
}

func kubeconfig(k *cluster.Kube) string { return stack.InNamespace(k.Kubeconfig(), k.Namespace) }

func data(k *cluster.Kube, configMap, key string) string {
	return cluster.Field(k.Get("ConfigMap", configMap), ".data."+key)
}

func uid(t *testing.T, k *cluster.Kube, kind, name string) types.UID {
	t.Helper()
	object := k.Get(kind, name)
	require.NotNil(t, object, "%s %s", kind, name)
	return object.GetUID()
}

// settings is a ConfigMap named after its release, whose colour comes from the values.
var settings = e2e.ConfigMap(`"{{ .Release.Name }}"`, `{colour: "{{ .Values.colour }}"}`)

const sized = "{type: object, required: [size], properties: {size: {type: integer}}}"

var (
	firstRevision  = []string{"1 deployed"}
	secondRevision = []string{"1 superseded", "2 deployed"}
)
