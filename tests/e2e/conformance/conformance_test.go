// Package conformance takes a folder of public charts through preview, up, refresh, an upgrade and destroy, and
// compares their releases with those of the Helm CLI. See docs/compatibility.md.
package conformance

import (
	"cmp"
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

// TestPublicChartsConform runs the charts that HELMCHAIN_CONFORMANCE lists, or "all", with what they need.
func TestPublicChartsConform(t *testing.T) {
	charts, err := corpus.Read(tools.Charts(t))
	require.NoError(t, err)
	if names := cmp.Or(os.Getenv("HELMCHAIN_CONFORMANCE"), quick); names != "all" {
		charts, err = charts.Select(strings.Split(names, ",")...)
		require.NoError(t, err)
	}

	surveys := surveyCharts(t, charts)
	results := results{}
	for i, members := range split(charts, surveys) {
		t.Run(fmt.Sprint("group", i+1), func(t *testing.T) {
			t.Log(strings.Join(members.Names(), " "))
			runGroup(t, members, surveys, results)
		})
	}
	fmt.Print(results.table(charts, surveys))
}

// split puts each chart, with its needs, in the first group where no two charts would race to create an object.
// A Namespace is also kept from an APIService: nothing answers that here, and meanwhile no namespace can be deleted.
func split(charts corpus.Charts, surveys map[string]*survey) []corpus.Charts {
	withNeeds := func(names ...string) corpus.Charts {
		selected, _ := charts.Select(names...) // the names are those of charts
		return selected
	}
	harmonious := func(group corpus.Charts) bool {
		makers := map[string][]string{}
		namespace, apiService := false, false
		for _, chart := range group {
			namespace, apiService = namespace || surveys[chart.Name].hasNamespace, apiService || surveys[chart.Name].hasAPIService
			needs := withNeeds(chart.Name)
			for _, id := range surveys[chart.Name].objects {
				if slices.ContainsFunc(makers[id], func(other string) bool { return !needs.Has(other) }) {
					return false
				}
				makers[id] = append(makers[id], chart.Name)
			}
		}
		return !namespace || !apiService
	}
	var groups []corpus.Charts
	for _, chart := range charts {
		joined := func(group corpus.Charts) corpus.Charts { return withNeeds(append(group.Names(), chart.Name)...) }
		if i := slices.IndexFunc(groups, func(group corpus.Charts) bool { return harmonious(joined(group)) }); i >= 0 {
			groups[i] = joined(groups[i])
		} else {
			groups = append(groups, withNeeds(chart.Name))
		}
	}
	return groups
}

func TestChartsThatShareAnObjectAreApartUnlessOneNeedsTheOther(t *testing.T) {
	charts := corpus.Charts{{Name: "crds"}, {Name: "operator", Needs: []string{"crds"}}, {Name: "rival"}, {Name: "other"}}
	shared := &survey{objects: []string{"CustomResourceDefinition /widgets"}}
	groups := split(charts, map[string]*survey{"crds": shared, "operator": shared, "rival": shared, "other": {}})
	require.Len(t, groups, 2)
	require.Equal(t, []string{"crds", "operator", "other"}, groups[0].Names())
	require.Equal(t, []string{"rival"}, groups[1].Names())
}

func TestANamespaceIsKeptFromAnAPIService(t *testing.T) {
	charts := corpus.Charts{{Name: "a"}, {Name: "b"}}
	require.Len(t, split(charts, map[string]*survey{"a": {hasNamespace: true}, "b": {hasAPIService: true}}), 2)
	require.Len(t, split(charts, map[string]*survey{"a": {hasNamespace: true}, "b": {hasNamespace: true}}), 1)
}
