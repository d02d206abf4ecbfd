package conformance

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

var fresh = flag.Bool("fresh", false, "run Helm even if its results of today are in the cache")

// referenceSources are the files that decide what is done on Helm's cluster, and what is kept of it.
var referenceSources = []string{
	"reference_test.go", "helm_test.go", "created_test.go", "record_test.go", "standins_test.go", "testdata/rancher-crds.yaml",
}

// referencesOf runs Helm at most once a day for the same group. No longer than that, since a chart may render the date.
func referencesOf(t *testing.T, subjects []*subject) (references map[string]*reference) {
	cache, err := tools.CacheDir()
	require.NoError(t, err)
	today := filepath.Join(cache, "conformance", time.Now().UTC().Format(time.DateOnly))
	path := filepath.Join(today, referenceKey(t, versionsUsed(t), subjects)+".json")
	// A file that another run is still writing doesn't parse.
	if text, err := os.ReadFile(path); err == nil && !*fresh && json.Unmarshal(text, &references) == nil {
		t.Log("Helm's results are those of an earlier run today")
		return references
	}

	references = runWithHelm(t, subjects)
	for _, s := range subjects {
		// An unexpected failure may be the machine's.
		if len(references[s.Name].Refused) != len(refusalOf(s).Helm) {
			return references
		}
	}
	days, _ := filepath.Glob(filepath.Join(filepath.Dir(today), "*"))
	for _, day := range days {
		if day < today {
			require.NoError(t, os.RemoveAll(day))
		}
	}
	text, err := json.Marshal(references)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(today, 0o755))
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return references
}

func referenceKey(t *testing.T, versions string, subjects []*subject) string {
	digest := sha256.New()
	fmt.Fprintln(digest, versions, clusterOptions)
	addFiles := func(paths ...string) {
		for _, path := range paths {
			if path != "" {
				content, err := os.ReadFile(path)
				require.NoError(t, err)
				fmt.Fprintln(digest, sha256.Sum256(content))
			}
		}
	}
	addFiles(referenceSources...)
	for _, s := range subjects {
		failing := refusalOf(s).Helm
		fmt.Fprintln(digest, s, s.Namespace, s.Needs, s.upgradeValues(), failing[replaceCRDs] != "", failing[helmUninstall] != "")
		addFiles(s.installed().Path, s.Path, s.ValuesFile)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func TestHelmRunsAgainForAnotherChartChangeOrVersion(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "chart.tgz")
	key := func(content, changed, versions string) string {
		require.NoError(t, os.WriteFile(archive, []byte(content), 0o600))
		return referenceKey(t, versions, []*subject{{Chart: corpus.Chart{Path: archive}, change: change{path: []string{changed}}}})
	}
	first := key("a", "a", "a")
	assert.Equal(t, first, key("a", "a", "a"))
	assert.NotContains(t, []string{key("b", "a", "a"), key("a", "b", "a"), key("a", "a", "b")}, first)
}
