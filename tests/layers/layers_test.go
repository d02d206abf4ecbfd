// Package layers holds the packages under provider to what docs/architecture.md says of their layers.
package layers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readPage(t *testing.T) string {
	data, err := os.ReadFile(filepath.Join(checkout, "docs", "architecture.md"))
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestTheCodeHasTheLayersOfThePage(t *testing.T) {
	p, c := parsePage(readPage(t)), readCode(t)
	for _, check := range []rule{eachPackageIsInOneLayer, importsFollowTheArrows, librariesStayWhereTheTableSays, aPreviewCannotWrite} {
		assert.Empty(t, slices.Compact(slices.Sorted(slices.Values(check(p, c)))), "change the code, or the section The folders of docs/architecture.md")
	}
}

func TestEachRuleFindsAFileThatBreaksIt(t *testing.T) {
	ours := func(name string) string { return `import "` + module + "/provider/internal/" + name + `"` }
	for _, row := range []struct {
		check              rule
		name, source, want string
	}{
		{eachPackageIsInOneLayer, "stray", `import "os"`, "stray is in 0 layers"},
		{importsFollowTheArrows, "plan/order", ours("cluster/kube"), "plan/order imports cluster/kube, but no arrows"},
		{importsFollowTheArrows, "chart/values", ours("review/diff"), "chart/values imports review/diff, but no arrows"},
		{importsFollowTheArrows, "release", ours("program/journal"), "release imports program/journal, but no arrows"},
		{librariesStayWhereTheTableSays, "program", `import "github.com/pulumi/pulumi-go-provider"`, "program imports github.com/pulumi/"},
		{librariesStayWhereTheTableSays, "chart/draft", `import "helm.sh/helm/v3/pkg/release"`, "draft imports helm.sh/helm/v3/"},
		{librariesStayWhereTheTableSays, "release/storage", `import "helm.sh/helm/v3/pkg/releaseutil"`, "release/storage imports helm.sh/helm/v3/"},
		{librariesStayWhereTheTableSays, "chart/render", `import "helm.sh/helm/v4/pkg/engine"`, "render imports helm.sh/helm/v4/"},
		{librariesStayWhereTheTableSays, "check/validate", `import "k8s.io/kubernetes/pkg/apis/core"`, "validate imports k8s.io/kubernetes/"},
		{aPreviewCannotWrite, "release", ours("cluster/kube/write"), "release, which a preview runs, imports cluster/kube/write"},
		{aPreviewCannotWrite, "spec", ours("release/deploy"), "spec, which a preview runs, imports release/deploy"},
		{aPreviewCannotWrite, "program", ours("release/apply"), "program, which a preview runs, imports release/apply"},
		{aPreviewCannotWrite, "cluster/live", "var c, _ = dynamic.NewForConfig(nil)", "live makes a Kubernetes client"},
		{aPreviewCannotWrite, "cluster/model", "var t = kube.Transport(nil)", "model makes a Kubernetes client"},
	} {
		t.Run(row.want, func(t *testing.T) {
			c := readCode(t)
			c.add(t, row.name, "package p\n"+row.source)
			assert.Contains(t, strings.Join(row.check(parsePage(readPage(t)), c), "\n"), row.want)
		})
	}
}

func TestEachRuleFindsAPageThatIsWrong(t *testing.T) {
	c := readCode(t)
	for _, row := range []struct {
		check          rule
		old, new, want string
	}{
		{eachPackageIsInOneLayer, "<br>object, log", "<br>object, gone, log", "the diagram has gone"},
		{eachPackageIsInOneLayer, "<br>object, log", "<br>object, cluster, log", "cluster/kube is in 2 layers"},
		{eachPackageIsInOneLayer, "```mermaid", "```", "provider is in 0 layers"},
		{importsFollowTheArrows, "reading --> deciding", "", "no arrows lead from reading to deciding"},
		{importsFollowTheArrows, "charts --> basics", "charts --> deciding", "no import follows the arrow from charts to deciding"},
		{importsFollowTheArrows, "charts --> basics", "charts --> reading", "lead back to it"},
		{librariesStayWhereTheTableSays, "`input`, `spec`, `props`", "`input`, `props`", "spec imports github.com/pulumi/"},
		{librariesStayWhereTheTableSays, "| `check/builtin` |", "| `check/builtin`, `plan` |", "the table has plan import k8s.io/kubernetes"},
	} {
		t.Run(row.want, func(t *testing.T) {
			p := parsePage(strings.Replace(readPage(t), row.old, row.new, 1))
			assert.Contains(t, strings.Join(row.check(p, c), "\n"), row.want)
		})
	}
}

func TestThePageStaysShort(t *testing.T) {
	assert.Less(t, len(strings.Fields(readPage(t))), 1000, "move a reason to docs/design.md")
}
