package render

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/releaseutil"
	"pgregory.net/rapid"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var document = rapid.Custom(func(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	if pick("object", "object", "object", "object", "none") == "none" {
		return pick("", "# a comment", "null", "{}")
	}
	annotations := ""
	for _, line := range []string{
		pick("", "helm.sh/hook: pre-install", "", `helm.sh/hook: "Post-Upgrade, test-success"`, "helm.sh/hook: crd-install"),
		pick("", `helm.sh/hook-weight: "-5"`, "helm.sh/hook-weight: 3", "helm.sh/hook-weight: 1000000", "helm.sh/hook-weight: heavy"),
		pick("", "helm.sh/hook-delete-policy: hook-succeeded,hook-failed", "helm.sh/hook-output-log-policy: hook-failed", "note: '#1'"),
	} {
		annotations += "\n    " + line
	}
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata:\n  name: %s\n  annotations:%s\nserial: %d",
		pick("Deployment", "Widget", "Namespace", "Job", "Secret", "Gadget", "CustomResourceDefinition"),
		pick("a", "b", "'a#0'", "123", ""), annotations, rapid.Uint16().Draw(t, "serial"))
})

func TestDocumentsAndHooksAreSortedAsHelmDoes(t *testing.T) {
	t.Parallel()
	names := rapid.SampledFrom([]string{"app/templates/a.yaml", "app/templates/b.yaml", "app/templates/_c.tpl", "app/charts/sub/templates/a.yaml"})
	file := rapid.Map(rapid.SliceOfN(document, 0, 14), func(documents []string) string { return strings.Join(documents, "\n---\n") })
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOfN(names, file, 1, 3).Draw(t, "files")
		wantHooks, want, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
		require.NoError(t, err)

		documents, err := decodeFiles(files)
		require.NoError(t, err)
		documents, hooks, err := sortDocuments(documents)
		require.NoError(t, err)
		require.Equal(t, wantHooks, hooks)
		require.Len(t, documents, len(want))
		for i, d := range documents {
			require.Equal(t, want[i].Name+"\n"+want[i].Content, d.Source+"\n"+d.Text)
		}
	})
}
