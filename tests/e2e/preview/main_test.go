// Package preview_test checks what `pulumi preview` finds, shows, hides and leaves alone.
package preview_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

type files = map[string]string

// previewMode is the section of a program that configures the default provider, which spares a `pulumi config set`.
func previewMode(mode string) string {
	return "config: {helmchain:previewMode: {value: " + mode + "}}\n"
}

// templates makes a chart of one template.
func templates(manifests ...string) files {
	return files{"templates/all.yaml": e2e.Documents(manifests...)}
}

// field returns the value at a path of a live object, which must exist.
func field(t *testing.T, k *cluster.Kube, kind, name string, path ...string) any {
	t.Helper()
	live := k.Get(kind, name)
	require.NotNil(t, live, "%s %s is missing", kind, name)
	var value any = live.Object
	for _, key := range path {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}
