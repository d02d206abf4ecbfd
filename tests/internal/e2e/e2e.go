// Package e2e holds what the end-to-end packages share: one cluster per package, and small manifests.
package e2e

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// Shared is a cluster that starts when a test first asks for it, and serves a whole package.
type Shared struct {
	Options cluster.Options

	start   sync.Once
	cluster *cluster.Cluster
	err     error
}

// Main runs a package's tests, stops its clusters and exits.
func Main(m *testing.M, clusters ...*Shared) {
	code := m.Run()
	for _, shared := range clusters {
		if shared.cluster != nil {
			shared.cluster.Stop()
		}
	}
	os.Exit(code)
}

// Kube gives a test a new namespace in the cluster.
func (s *Shared) Kube(t testing.TB) *cluster.Kube {
	t.Helper()
	s.start.Do(func() {
		s.Options.SpareCPU = true
		s.cluster, s.err = cluster.Start(context.Background(), s.Options)
	})
	require.NoError(t, s.err)
	return s.cluster.For(t)
}

// New marks a test as parallel, and gives it a new namespace and an empty stack.
func (s *Shared) New(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	t.Parallel()
	k := s.Kube(t)
	return k, stack.New(t, k.Cluster, stack.Options{})
}
