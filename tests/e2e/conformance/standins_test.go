package conformance

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// A standIn is a part that the test cluster plays for a chart.
type standIn struct {
	description string
	// The program declares crds, a file, as expectedCrds. The cluster gains them and the namespace just before up.
	crds, namespace string
	// controller makes one pass of a controller that would run in a container. It is repeated during the destroy.
	controller func(context.Context, *cluster.Cluster)
}

var standIns = map[string]standIn{
	"elemental-operator": {
		description: "what Rancher would: the `fleet-default` namespace, and CRDs for GlobalRole and APIService in `management.cattle.io`",
		crds:        "testdata/rancher-crds.yaml", namespace: "fleet-default",
	},
	"kubewarden-defaults": {
		description: "a controller that lifts the finalizer of its PolicyServer, but only while the kubewarden-controller Deployment exists",
		controller:  finalizePolicyServer,
	},
}

// finalizePolicyServer leaves any error to its next pass.
func finalizePolicyServer(ctx context.Context, c *cluster.Cluster) {
	servers := c.Dynamic.Resource(schema.GroupVersionResource{Group: "policies.kubewarden.io", Version: "v1", Resource: "policyservers"})
	server, err := servers.Get(ctx, "default", metav1.GetOptions{})
	if err != nil || !cluster.Terminating(server) {
		return
	}
	if _, err := c.Client.AppsV1().Deployments("kubewarden").Get(ctx, "kubewarden-controller", metav1.GetOptions{}); err == nil {
		server.SetFinalizers(slices.DeleteFunc(server.GetFinalizers(), func(name string) bool { return name == "kubewarden.io/finalizer" }))
		_, _ = servers.Update(ctx, server, metav1.UpdateOptions{})
	}
}

func playControllers(t *testing.T, c *cluster.Cluster, charts corpus.Charts) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, chart := range charts {
		if pass := standIns[chart.Name].controller; pass != nil {
			running.Go(func() {
				wait.UntilWithContext(t.Context(), func(ctx context.Context) { pass(ctx, c) }, 250*time.Millisecond)
			})
		}
	}
}

func (s standIn) expectedCRDs(t *testing.T) []any {
	path, err := filepath.Abs(s.crds)
	require.NoError(t, err)
	return []any{corpus.FileAsset(path)}
}

func addStandIns(t *testing.T, c *cluster.Cluster, charts corpus.Charts) {
	for _, chart := range charts {
		if s, ok := standIns[chart.Name]; ok && s.crds != "" {
			crds, err := os.ReadFile(s.crds)
			require.NoError(t, err)
			c.For(t).Apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + s.namespace + "}\n---\n" + string(crds))
		}
	}
}
