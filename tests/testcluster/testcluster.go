// Package testcluster lends the test cluster to tests under provider/, which Go doesn't let import tests/internal.
package testcluster

import (
	"testing"

	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// New starts a cluster that stops when the test ends, and returns an administrator's config for it.
func New(t testing.TB) *rest.Config {
	t.Helper()
	return rest.CopyConfig(cluster.New(t, cluster.Options{Nodes: 1}).Config)
}
