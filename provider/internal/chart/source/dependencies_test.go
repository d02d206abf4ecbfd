package source

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func subcharts(chart *Chart) []string {
	var names []string
	for _, subchart := range chart.Root.Subcharts {
		names = append(names, subchart.Name()+" "+subchart.Metadata.Version)
	}
	return names
}

func TestDependencyUpdateFetchesWithoutWritingToTheFolder(t *testing.T) {
	isolate(t)
	repo, registry := chartserver.NewRepository(t, private), chartserver.NewRegistry(t, public)
	repo.Publish(testChart{Name: "db", Version: "1.2.0"})
	registry.Publish(testChart{Name: "queue", Version: "2.0.0"})
	testChart{Name: "common", Version: "3.0.0", Metadata: "type: library"}.Write(t, ".")
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"),
		fmt.Sprintf("repositories: [{name: saved, url: %q, username: ci, password: %s}]", repo.URL, password))
	folder := testChart{Name: "app", Version: "1.0.0", Metadata: fmt.Sprintf(`dependencies:
- {name: db, version: 1.x, repository: %q}
- {name: db, version: 1.x, repository: "@saved", alias: second}
- {name: queue, version: 2.0.0, repository: %q}
- {name: common, version: 3.x, repository: "file://../common"}`, repo.URL, registry.URL)}.Write(t, ".")

	refuse(t, Spec{Chart: folder}, "missing from charts/: db, queue, common: set dependencyUpdate")
	spec := Spec{Chart: folder, DependencyUpdate: true, PlainHTTP: true}
	before := fetch(t, spec)
	assert.Equal(t, []string{"db 1.2.0", "queue 2.0.0", "common 3.0.0"}, subcharts(before))
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)

	write(t, "common/values.yaml", "edited: true")
	assert.NotEqual(t, before.Digest, fetch(t, spec).Digest)
}

func TestDependencyUpdatePrefersLockThenChartsFolderThenNewest(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, public)
	for _, version := range []string{"1.1.0", "1.2.0", "2.0.0"} {
		repo.Publish(testChart{Name: "db", Version: version})
	}
	needing := func(version string) Spec {
		metadata := fmt.Sprintf("dependencies: [{name: db, version: %s, repository: %q}]", version, repo.URL)
		return Spec{Chart: testChart{Name: "app", Version: "1.0.0", Metadata: metadata}.Write(t, "."), DependencyUpdate: true}
	}
	assert.Equal(t, []string{"db 1.2.0"}, subcharts(fetch(t, needing("1.x"))))
	write(t, "app/Chart.lock", "dependencies: [{name: db, version: 1.1.0}]")
	assert.Equal(t, []string{"db 1.1.0"}, subcharts(fetch(t, needing("1.x"))))
	testChart{Name: "db", Version: "1.0.0"}.Write(t, "app/charts")
	updated := fetch(t, needing("1.x"))
	assert.Equal(t, []string{"db 1.1.0"}, subcharts(updated))
	assert.Empty(t, updated.Warnings)
	assert.Contains(t, fmt.Sprint(fetch(t, Spec{Chart: "app"}).Warnings), "Chart.lock asks for db 1.1.0, and charts/ holds 1.0.0")

	packed := testChart{Name: "app", Version: "1.0.0", Metadata: fmt.Sprintf("dependencies: [{name: db, version: 1.x, repository: %q}]", repo.URL),
		Files: files{"Chart.lock": "dependencies: [{name: db, version: 1.1.0}]", "charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}"}}
	published := fetch(t, Spec{Chart: packed.WriteArchive(t, "."), DependencyUpdate: true})
	assert.Equal(t, []string{"db 1.0.0"}, subcharts(published), "an archive is taken as it was packed")
	assert.Empty(t, published.Warnings)

	write(t, "app/Chart.lock", "dependencies: [{name: db, version: 0.9.0}]")
	assert.Equal(t, []string{"db 1.0.0"}, subcharts(fetch(t, needing("1.x"))), "the lock is out of date")
	assert.Equal(t, []string{"db 2.0.0"}, subcharts(fetch(t, needing("2.x"))))
	refuse(t, needing("3.x"), "dependency db: no published version matches 3.x")
}

func TestDownloadedChartCannotDependOnLocalFiles(t *testing.T) {
	isolate(t)
	local := testChart{Name: "db", Version: "1.0.0"}.Write(t, t.TempDir())
	chart := testChart{Name: "app", Version: "1.0.0", Metadata: "dependencies: [{name: db, repository: 'file://" + local + "'}]"}
	fetch(t, Spec{Chart: chart.Write(t, "."), DependencyUpdate: true})
	refuse(t, Spec{Chart: chartserver.NewRepository(t, public).Publish(chart), DependencyUpdate: true}, "names no repository")
}
