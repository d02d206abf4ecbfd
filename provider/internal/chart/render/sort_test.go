package render

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	helm4 "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"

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
		pick("Deployment", "Widget", "Namespace", "Job", "Secret", "Gadget", "ValidatingWebhookConfiguration", "CustomResourceDefinition"),
		pick("a", "b", "'a#0'", "123", ""), annotations, rapid.Uint16().Draw(t, "serial"))
})

func TestDocumentsAndHooksAreSortedAsHelmDoes(t *testing.T) {
	t.Parallel()
	names := rapid.SampledFrom([]string{"app/templates/a.yaml", "app/templates/b.yaml", "app/templates/_c.tpl", "app/charts/sub/templates/a.yaml"})
	file := rapid.Map(rapid.SliceOfN(document, 0, 14), func(documents []string) string { return strings.Join(documents, "\n---\n") })
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOfN(names, file, 1, 3).Draw(t, "files")
		hooks3, others3, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
		require.NoError(t, err)
		requireAssembled(t, engine.Helm3, files, hooks3, others3)
		hooks4, others4, err := helm4.SortManifests(files, nil, helm4.InstallOrder)
		require.NoError(t, err)
		requireAssembled(t, engine.Helm4, files, hooks4, others4)
	})
}

func requireAssembled(t *rapid.T, version engine.Version, files map[string]string, hooks, others any) {
	documents, err := decodeFiles(engines.Of(version), Options{}, files)
	require.NoError(t, err)
	manifest, err := engines.Of(version).Assemble(documents, nil)
	require.NoError(t, err)
	require.Equal(t, engine.Convert[[]*engine.Hook](hooks), manifest.Hooks)
	var want strings.Builder
	for _, entry := range engine.Convert[[]engine.Entry](others) {
		fmt.Fprintf(&want, "---\n# Source: %s\n%s\n", entry.Name, entry.Content)
	}
	require.Equal(t, want.String(), manifest.Text)
	reread, err := object.ParseManifest(manifest.Text)
	require.NoError(t, err)
	require.Len(t, reread, len(manifest.Objects))
	for i, o := range reread {
		require.Equal(t, manifest.Objects[i].Object, o.Object)
	}
}
