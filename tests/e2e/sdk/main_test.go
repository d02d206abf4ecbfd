// Package sdk runs the examples as a user would: copied out of the checkout, with the plugin and the SDKs installed
// from a clone or from the packages that it builds.
package sdk

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const backupCRD = "backups.demo.example.com"

// The examples all install one CRD, so a test has a cluster to itself while it runs.
var (
	first, second = &e2e.Shared{}, &e2e.Shared{}
	idle          = make(chan *e2e.Shared, 2)
)

func TestMain(m *testing.M) {
	idle <- first
	idle <- second
	e2e.Main(m, first, second)
}

// borrow waits for an idle cluster, and returns its default namespace, which is where the examples go.
func borrow(t *testing.T) *cluster.Kube {
	t.Helper()
	shared := <-idle
	t.Cleanup(func() { idle <- shared })
	k := shared.Kube(t).In("default")
	require.Nil(t, k.Get("CustomResourceDefinition", backupCRD), "an earlier test failed and left its CRD")
	return k
}

// project copies a project out of the checkout, beside the demo's charts, and makes it the stack's.
func project(t *testing.T, source string, opts stack.Options) *stack.Stack {
	t.Helper()
	s := stack.New(t, nil, opts)
	for _, dir := range []string{"examples/demo", source} {
		// The clone has none of the packages that running an example by hand leaves in it.
		require.NoError(t, os.CopyFS(filepath.Join(s.Dir, filepath.Base(dir)), os.DirFS(filepath.Join(clone(t), dir))))
	}
	s.Dir = filepath.Join(s.Dir, filepath.Base(source))
	s.Must("stack", "init", "dev")
	return s
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func toolPath(t *testing.T, tool tools.Tool) string {
	t.Helper()
	path, err := tools.Path(tool)
	require.NoError(t, err)
	return path
}
