package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const header = "name file namespace needs values\n"

// read writes an index whose columns are separated by spaces, and reads it.
func read(t *testing.T, index string) (string, Charts, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.tsv"), []byte(strings.ReplaceAll(index, " ", "\t")), 0o600))
	charts, err := Read(dir)
	return dir, charts, err
}

func TestSelectAddsWhatAChartNeedsInOrder(t *testing.T) {
	dir, charts, err := read(t, header+"crds-0.1 a.tgz x - -\nother b.tgz x - -\noperator c.tgz x crds-0.1 -\napp d.tgz y operator app.yaml\n")
	require.NoError(t, err)

	selected, err := charts.Select("app")
	require.NoError(t, err)
	assert.Equal(t, []string{"crds-0-1", "operator", "app"}, selected.Names())
	assert.Equal(t, Chart{
		Name: "app", Namespace: "y", Path: filepath.Join(dir, "d.tgz"), ValuesFile: filepath.Join(dir, "app.yaml"), Needs: []string{"operator"},
	}, selected[2])

	_, err = charts.Select("absent")
	assert.ErrorContains(t, err, `no chart "absent"`)
}

func TestALaterFolderMayNeedAnEarlierOneAndHaveOlderVersions(t *testing.T) {
	first, _, err := read(t, header+"crds a.tgz x - -\n")
	require.NoError(t, err)
	second, _, err := read(t, "name file namespace needs values older\napp b.tgz x crds - b-0.tgz\nnew c.tgz x - - -\n")
	require.ErrorContains(t, err, "app needs crds")

	charts, err := Read(first, second)
	require.NoError(t, err)
	require.Equal(t, []string{"crds", "app", "new"}, charts.Names())
	assert.Equal(t, filepath.Join(second, "older", "b-0.tgz"), charts[1].OlderPath)
	assert.Empty(t, charts[2].OlderPath)
}

func TestReadRefusesABrokenIndex(t *testing.T) {
	for index, message := range map[string]string{
		"name file\n":          `no column "namespace"`,
		header:                 "lists no chart",
		header + "a a.tgz x\n": "index.tsv:2: the row has 3 columns",
		header + "a a.tgz x b -\nb b.tgz x - -\n": "index.tsv:2: a needs b",
		header + "a a.tgz x - -\na b.tgz x - -\n": "index.tsv:3: a is listed twice",
	} {
		_, _, err := read(t, index)
		assert.ErrorContains(t, err, message)
	}
}
