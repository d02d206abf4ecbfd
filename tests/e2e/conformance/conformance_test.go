// Package conformance takes folders of public charts through preview, up, refresh, an upgrade and destroy, and
// compares their releases and live objects with those of the Helm CLI. See docs/contributing.md.
package conformance

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// quick has, with its needs, a CRD check, crds/, custom resources, hooks, and generated names and secrets.
const quick = "rancher-backup,podinfo,grafana"

var update = flag.Bool("update", false, "write the results of a run of all charts into docs/compatibility.md")

// TestPublicChartsConform runs the charts that HELMCHAIN_CONFORMANCE lists, or "all", with what they need.
func TestPublicChartsConform(t *testing.T) {
	folders := []string{tools.Charts(t)}
	if more := os.Getenv("HELMCHAIN_MORE_CHARTS"); more != "" {
		folders = append(folders, more)
	}
	charts, err := corpus.Read(folders...)
	require.NoError(t, err)
	if names := cmp.Or(os.Getenv("HELMCHAIN_CONFORMANCE"), quick); names != "all" {
		require.False(t, *update, "the docs give the results of all charts")
		charts, err = charts.Select(strings.Split(names, ",")...)
		require.NoError(t, err)
	}

	current, older := subjectsOf(t, charts)
	groups := slices.Concat(split(charts, older, current), split(charts, current, current))
	results := newResults(groups)
	// This returns once its parallel tests have ended.
	t.Run("group", func(t *testing.T) {
		for i, members := range groups {
			t.Run(fmt.Sprint(i+1), func(t *testing.T) {
				t.Parallel()
				t.Log(namesOf(members))
				runGroup(t, members, results)
			})
		}
		for i, members := range split(charts, current, current) {
			t.Run(fmt.Sprint("helm4-", i+1), func(t *testing.T) {
				t.Parallel()
				t.Log(namesOf(members))
				runWithHelm4(t, members, results)
			})
		}
	})
	report := results.report(versionsUsed(t))
	fmt.Print("\n", report, "\n", results.details(), "\n")
	if *update {
		updateDocs(t, report)
	}
}

func namesOf(subjects []*subject) string {
	var names []string
	for _, s := range subjects {
		names = append(names, s.String())
	}
	return strings.Join(names, " ")
}
