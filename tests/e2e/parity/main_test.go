// Package parity deploys charts through us and through the Helm CLI, and compares what happens in the cluster.
package parity

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// up is for when the preview is not the point.
var up = []string{"up", "--skip-preview", "--parallel", "32"}

// start gives a test a stack whose charts go to the test's namespace.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	k, s := shared.New(t)
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	return k, s
}

func field(k *cluster.Kube, kind, name, path string) string {
	return cluster.Field(k.Get(kind, name), path)
}

// rewrite changes an object as `kubectl edit` does, under the given field manager. An absent one stays absent.
func rewrite(t *testing.T, k *cluster.Kube, kind, name, manager string, change func(*unstructured.Unstructured)) {
	t.Helper()
	require.NoError(t, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := k.Get(kind, name)
		if live == nil {
			return nil
		}
		change(live)
		_, err := k.Resource(kind).Update(t.Context(), live, metav1.UpdateOptions{FieldManager: manager})
		return err
	}))
}

// unmark does to an object's metadata what `kubectl replace` does with the chart's own text.
func unmark(live *unstructured.Unstructured) {
	unstructured.RemoveNestedField(live.Object, "metadata", "annotations", "meta.helm.sh/release-name")
	unstructured.RemoveNestedField(live.Object, "metadata", "annotations", "meta.helm.sh/release-namespace")
	unstructured.RemoveNestedField(live.Object, "metadata", "labels", "app.kubernetes.io/managed-by")
}

// widgets defines the kind Widget for one test, and returns its group and its name for Kube.
func widgets(k *cluster.Kube) (group, kind string) {
	group = e2e.Group(k)
	k.Apply(e2e.WidgetCRD(group, e2e.AnySpec))
	k.WaitFor("CustomResourceDefinition", "widgets."+group, cluster.Is("Established"))
	return group, "widgets." + group
}
