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
	// finalizer is lifted during the destroy.
	finalizer *finalizer
}

var standIns = map[string]standIn{
	"elemental-operator": {
		description: "what Rancher would: the `fleet-default` namespace, and CRDs for GlobalRole and APIService in `management.cattle.io`",
		crds:        "testdata/rancher-crds.yaml", namespace: "fleet-default",
	},
	"kubewarden-defaults": lifts("kubewarden.io/finalizer", "policyservers.v1.policies.kubewarden.io", "kubewarden-controller"),
	"ps-db":               lifts("percona.com/delete-mysql-pods-in-order", "perconaservermysqls.v1.ps.percona.com", "ps-operator"),
	"psmdb-db":            lifts("percona.com/delete-psmdb-pods-in-order", "perconaservermongodbs.v1.psmdb.percona.com", "psmdb-operator"),
	"pxc-db":              lifts("percona.com/delete-pxc-pods-in-order", "perconaxtradbclusters.v1.pxc.percona.com", "pxc-operator"),
}

// A finalizer is one that a chart sets, and that a Deployment in its namespace would lift if containers ran.
type finalizer struct {
	name       string
	resource   schema.GroupVersionResource
	deployment string
}

func lifts(name, resource, deployment string) standIn {
	parsed, _ := schema.ParseResourceArg(resource)
	return standIn{
		description: "a controller that lifts its finalizer, but only while the " + deployment + " Deployment exists",
		finalizer:   &finalizer{name, *parsed, deployment},
	}
}

// lift leaves any error to its next pass.
func (f finalizer) lift(ctx context.Context, c *cluster.Cluster, namespace string) {
	if _, err := c.Client.AppsV1().Deployments(namespace).Get(ctx, f.deployment, metav1.GetOptions{}); err != nil {
		return
	}
	list, err := c.Dynamic.Resource(f.resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	for _, o := range list.Items {
		if cluster.Terminating(&o) {
			o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), func(name string) bool { return name == f.name }))
			_, _ = c.Dynamic.Resource(f.resource).Namespace(o.GetNamespace()).Update(ctx, &o, metav1.UpdateOptions{})
		}
	}
}

func playControllers(t *testing.T, c *cluster.Cluster, subjects []*subject) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, s := range subjects {
		if f := standIns[s.Name].finalizer; f != nil {
			running.Go(func() {
				wait.UntilWithContext(t.Context(), func(ctx context.Context) { f.lift(ctx, c, s.Namespace) }, 500*time.Millisecond)
			})
		}
	}
}

func (s standIn) expectedCRDs(t *testing.T) []any {
	path, err := filepath.Abs(s.crds)
	require.NoError(t, err)
	return []any{corpus.FileAsset(path)}
}

func addStandIns(t *testing.T, c *cluster.Cluster, subjects []*subject) {
	for _, chart := range subjects {
		if s, ok := standIns[chart.Name]; ok && s.crds != "" {
			crds, err := os.ReadFile(s.crds)
			require.NoError(t, err)
			c.For(t).Apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + s.namespace + "}\n---\n" + string(crds))
		}
	}
}
