package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
)

func umbrella() testChart {
	return testChart{
		Name: "app", Version: "1.0.0",
		Metadata: "dependencies: [{name: db, version: 1.x, alias: store, condition: store.enabled, import-values: [data]}]",
		Files: files{
			".helmignore":           "*.bak\n",
			"values.yaml":           "\uFEFFstore: {enabled: true}\r\n",
			"templates/a.yaml":      "\uFEFFkind: ConfigMap\r\n",
			"charts/_off/README":    "not a chart",
			"charts/db/Chart.yaml":  "apiVersion: v2\nname: db\nversion: 1.0.0\n",
			"charts/db/values.yaml": "exports: {data: {port: 1}}",
		},
	}
}

func TestChartLoadsAsWithHelm(t *testing.T) {
	isolate(t)
	folder := umbrella().Write(t, ".")
	write(t, "shared/b.yaml", "kind: Secret")
	write(t, "app/notes.bak", "ignored")
	require.NoError(t, os.Symlink("../../shared", "app/templates/linked"))
	for _, path := range []string{folder, umbrella().WriteArchive(t, ".")} {
		want, err := loader.Load(path)
		require.NoError(t, err)
		got := engine.ToNative[*chart.Chart](fetch(t, Spec{Chart: path}).Root)
		want.Raw, got.Raw = nil, nil // Helm repeats the sub-charts' files here
		assert.Equal(t, want, got)

		want4, err := loader4.Load(path)
		require.NoError(t, err)
		read, err := fetch(t, Spec{Chart: path}).ReadBy(engine.Helm4)
		require.NoError(t, err)
		assert.Equal(t, fetch(t, Spec{Chart: path, Helm: engine.Helm4}), read)
		want4.Raw = engine.Convert[[]*common.File](read.Root.Raw)
		assert.Equal(t, engine.FromNative(want4), read.Root)
	}
}

func TestDigestFollowsLoadedFilesOnly(t *testing.T) {
	isolate(t)
	digestAfter := func(change func(folder string)) string {
		folder := umbrella().Write(t, t.TempDir())
		change(folder)
		return fetch(t, Spec{Chart: folder}).Digest
	}
	original := digestAfter(func(string) {})
	for name, counts := range map[string]bool{
		"templates/a.yaml": true, "charts/db/values.yaml": true, "crds/new.yaml": true,
		"notes.bak": false, "templates/.swap": false, "charts/_off/README": false,
	} {
		edited := digestAfter(func(folder string) { write(t, filepath.Join(folder, name), "a: 2") })
		assert.Equal(t, counts, edited != original, name)
	}
	assert.NotEqual(t, original, digestAfter(func(folder string) {
		require.NoError(t, os.Rename(folder+"/templates/a.yaml", folder+"/templates/b.yaml"))
	}), "renamed")
	assert.Equal(t, original, digestAfter(func(folder string) {
		require.NoError(t, os.Chtimes(folder+"/values.yaml", time.Time{}, time.Unix(1, 0)))
	}), "touched")
	assert.Equal(t, original, digestAfter(func(folder string) {
		require.NoError(t, os.RemoveAll(folder+"/charts/db"))
		db := testChart{Name: "db", Version: "1.0.0", Files: files{"values.yaml": "exports: {data: {port: 1}}"}}
		db.WriteArchive(t, folder+"/charts")
	}), "sub-chart packed")
}

func TestResolvingLeavesTheChartUntouched(t *testing.T) {
	isolate(t)
	for _, helm := range []engine.Version{engine.Helm3, engine.Helm4} {
		spec := Spec{Chart: umbrella().Write(t, "."), Helm: helm}
		used, pristine := fetch(t, spec).Root, fetch(t, spec).Root
		for _, enabled := range []bool{true, false} {
			resolved, err := engines.Of(helm).Resolve(used, map[string]any{"store": map[string]any{"enabled": enabled}})
			require.NoError(t, err)
			resolved.Values["store"].(map[string]any)["added"] = true
			resolved.Templates[0].Name = "renamed"
			assert.NotEqual(t, pristine.Metadata, resolved.Metadata)
			assert.Equal(t, pristine, used)
		}
	}
}

func TestLibraryChartIsRefused(t *testing.T) {
	isolate(t)
	refuse(t, Spec{Chart: testChart{Name: "lib", Version: "1.0.0", Metadata: "type: library"}.Write(t, ".")}, "library chart")
}

func TestArchivePathsCannotLeaveTheChart(t *testing.T) {
	isolate(t)
	for _, name := range []string{"../out", "a/../../out", "/out", `..\out`, "c:/out"} {
		chart := testChart{Name: "app", Version: "1.0.0", Files: files{name: "x"}}
		refuse(t, Spec{Chart: chart.WriteArchive(t, ".")}, "outside the chart's folder")
	}
}

func TestChartSizeIsLimitedAcrossSubCharts(t *testing.T) {
	isolate(t)
	full := strings.Repeat("\n", MaxChartFileSize)
	big := testChart{Name: "big", Version: "1.0.0", Files: files{"data": full}}
	chart := testChart{Name: "app", Version: "1.0.0", Files: files{}}
	archive := string(big.Archive(t))
	for i := range MaxChartSize/MaxChartFileSize - 1 {
		chart.Files[fmt.Sprintf("charts/%d.tgz", i)] = archive
	}
	fetch(t, Spec{Chart: chart.WriteArchive(t, ".")})
	chart.Files["charts/last.tgz"] = archive
	refuse(t, Spec{Chart: chart.WriteArchive(t, ".")}, "limit of 100 MiB")

	big.Files["data"] += "\n"
	refuse(t, Spec{Chart: big.WriteArchive(t, ".")}, "limit of 5 MiB")
	refuse(t, Spec{Chart: big.Write(t, ".")}, ".helmignore")
	for _, path := range []string{big.FileName(), big.Name} {
		fetch(t, Spec{Chart: path, Helm: engine.Helm4})
	}
	refuse(t, Spec{Chart: chart.FileName(), Helm: engine.Helm4}, "limit of 100 MiB")
}

func TestFileCountAndNestingAreLimited(t *testing.T) {
	isolate(t)
	many := testChart{Name: "many", Version: "1.0.0", Files: files{}}
	for i := range MaxChartFiles {
		many.Files[fmt.Sprint(i)] = ""
	}
	refuse(t, Spec{Chart: many.WriteArchive(t, ".")}, "limit of 50000 files")

	parent := "."
	for range MaxChartDepth + 1 {
		parent = filepath.Join(app("1.0.0").Write(t, parent), "charts")
	}
	fetch(t, Spec{Chart: "app"})
	app("1.0.0").Write(t, parent)
	refuse(t, Spec{Chart: "app"}, "nest deeper")
}

func TestAChartMentionsWhatAnyOfItsFilesHas(t *testing.T) {
	t.Parallel()
	with := func(text string, subcharts ...*engine.Chart) *engine.Chart {
		return &engine.Chart{Metadata: &engine.Metadata{}, Raw: []*engine.File{{Data: []byte(text)}}, Subcharts: subcharts}
	}
	chart := newChart(engine.Helm3, with(`first.io {{ .Has "acme.cert-2.io/v1" }} apps Odd.Name`, with("one. two.\nlast.io")))
	for text, want := range map[string]bool{
		"first.io": true, "acme.cert-2.io": true, "cert-2.io": true, "last.io": true, "apps": true, "Odd.Name": true, "cert-2.io/v1": true,
		"other.io": false, "one.two": false, "batch": false, "cert-2.io/v2": false,
	} {
		assert.Equal(t, want, chart.Mentions(text), text)
	}
}
