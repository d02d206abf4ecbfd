package source

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func needing(name, dependencies string) testChart {
	return testChart{Name: name, Version: "1.0.0", Metadata: "dependencies: [" + dependencies + "]"}
}

func TestEachMismatchIsNamedAtAnyDepth(t *testing.T) {
	isolate(t)
	for _, c := range []struct{ declared, held, want string }{
		{"{name: db, version: 1.x}", "1.0.0", ""},
		{"{name: db}", "1.0.0", ""},
		{"", "1.0.0", ""},
		{"{name: db, version: 1.x, alias: a}, {name: db, version: 2.x, alias: b}", "1.0.0 2.0.0", ""},
		{"{name: db, version: 2.0.0}", "1.0.0", "asks for db 2.0.0, and charts/ holds 1.0.0"},
		{"{name: db, version: 2.0.0}", "", "asks for db 2.0.0, which charts/ lacks, so it is left out"},
		{"{name: db, version: 1.x, alias: a}, {name: db, version: 2.x, alias: b}", "1.0.0", "asks for db 2.x as b, and charts/ holds 1.0.0, so b is left out"},
		{"{name: db, alias: a}", "1.0.0", "asks for db with no version as a, and charts/ holds 1.0.0, so a is left out"},
		{"{name: db, version: 2.0.0}", "1.0.0 2.0.0", "doesn't ask for db 1.0.0, which charts/ holds too"},
		{"{name: db, version: 1.x}", "1.0.0 1.1.0", "fits more than one db in charts/, so 1.1.0 is left out"},
	} {
		outer := needing("outer", "{name: inner, version: 1.0.0}").Write(t, t.TempDir())
		inner := needing("inner", c.declared).Write(t, outer+"/charts")
		require.NoError(t, os.Mkdir(inner+"/charts", 0o700))
		for version := range strings.FieldsSeq(c.held) {
			testChart{Name: "db", Version: version}.WriteArchive(t, inner+"/charts")
		}
		for _, helm := range []engine.Version{engine.Helm3, engine.Helm4} {
			chart := fetch(t, Spec{Chart: outer, Helm: helm})
			found := strings.Join(mismatches(engines.Of(helm), chart.Root, ""), "\n")
			assert.Equal(t, c.want, strings.TrimPrefix(found, "charts/inner/Chart.yaml "), c.declared)
			assert.Equal(t, c.want == "", len(chart.Warnings) == 0, c.declared)
		}
	}
}

func everySubchart(chart *Chart) (names []string) {
	chart.Root.Walk(func(c *engine.Chart) { names = append(names, c.Name()+" "+c.Metadata.Version) })
	return names[1:]
}

func TestDependencyUpdateCompletesEveryDepth(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, public)
	from := func(name, version string) string {
		return fmt.Sprintf("{name: %s, version: %s, repository: %q}", name, version, repo.URL)
	}
	repo.Publish(testChart{Name: "db", Version: "2.0.0"})
	repo.Publish(needing("fetched", from("db", "2.x")))
	needing("app", from("fetched", "1.0.0")+", {name: next, version: 1.0.0, repository: 'file://../libs/next'}").Write(t, ".")
	needing("next", "{name: common, version: 1.0.0, repository: 'file://../common'}").Write(t, "libs")
	needing("common", "").Write(t, "libs")
	needing("held", from("db", "2.x")+", {name: common, version: 1.0.0, repository: 'file://../../libs/common'}").Write(t, "app/charts")
	needing("common", "").Write(t, "app/libs")
	testChart{Name: "db", Version: "1.0.0"}.Write(t, "app/charts/held/charts")
	require.NoError(t, os.Rename("app/charts/held", "app/charts/renamed"))

	chart := fetch(t, Spec{Chart: "app", DependencyUpdate: true})
	assert.Equal(t, []string{"held 1.0.0", "db 2.0.0", "common 1.0.0", "fetched 1.0.0", "db 2.0.0", "next 1.0.0", "common 1.0.0"}, everySubchart(chart))
	assert.Empty(t, chart.Warnings)

	needing("common", from("db", "3.x")).Write(t, "libs")
	refuse(t, Spec{Chart: "app", DependencyUpdate: true}, "dependency next: dependency common: dependency db: no published version matches 3.x")
}

func TestASubChartThatCannotBeCompletedIsDeployedAsHelmDoes(t *testing.T) {
	isolate(t)
	needing("app", "").Write(t, ".")
	needing("copied", "{name: db, version: 2.0.0, repository: 'file://../db'}, {name: lost, version: nonsense}").Write(t, "app/charts")
	testChart{Name: "db", Version: "1.0.0"}.Write(t, "app/charts/copied/charts")
	chart := fetch(t, Spec{Chart: "app", DependencyUpdate: true})
	assert.Equal(t, []string{"copied 1.0.0", "db 1.0.0"}, everySubchart(chart))
	assert.Regexp(t, `asks for db 2.0.0, and charts/ holds 1.0.0\n.*asks for lost`, chart.Warnings[0])
}

func TestDependenciesCannotGoRoundOrReachLocalFilesFromADownload(t *testing.T) {
	isolate(t)
	needing("a", "{name: b, version: 1.0.0, repository: 'file://../b'}").Write(t, ".")
	needing("b", "{name: a, version: 1.0.0, repository: 'file://../a'}").Write(t, ".")
	refuse(t, Spec{Chart: "a", DependencyUpdate: true}, "dependency b: dependency a: it depends on itself")

	repo := chartserver.NewRepository(t, public)
	repo.Publish(needing("fetched", fmt.Sprintf("{name: db, version: 1.0.0, repository: 'file://%s'}", needing("db", "").Write(t, t.TempDir()))))
	needing("app", fmt.Sprintf("{name: fetched, version: 1.0.0, repository: %q}", repo.URL)).Write(t, ".")
	assert.Equal(t, []string{"fetched 1.0.0"}, everySubchart(fetch(t, Spec{Chart: "app", DependencyUpdate: true})))
}
