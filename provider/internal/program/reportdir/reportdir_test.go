package reportdir_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reportdir"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

func files(t *testing.T, dir reportdir.Dir, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(dir.Path, pattern))
	require.NoError(t, err)
	return paths
}

func TestClearRemovesOnlyTheFilesOfOtherRuns(t *testing.T) {
	t.Parallel()
	old := reportdir.Dir{Path: t.TempDir(), Run: "first-run"}
	now := reportdir.Dir{Path: old.Path, Run: "second-run"}
	require.NoError(t, old.Put(review.Release{URN: "a", Name: "gone"}, []byte("---\na: 1\n")))
	require.NoError(t, old.Warn(reportdir.Subject{}, "stale"))
	require.NoError(t, old.Summarize(func([]review.Release) review.Summary { return review.Summary{} }))
	for _, urn := range []string{"b", "c"} {
		require.NoError(t, now.Put(review.Release{URN: urn, Name: "../../same name"}, nil))
	}
	require.NoError(t, os.WriteFile(filepath.Join(now.Path, "objects", "mine.yaml"), []byte("a: 1"), 0o600))

	require.NoError(t, now.Clear())
	assert.Len(t, files(t, now, "releases/same-name-*.json"), 2)
	assert.Len(t, files(t, now, "*/*"), 3)
	assert.Len(t, files(t, now, "objects/mine.yaml"), 1)
	assert.Empty(t, files(t, now, "summary.*"))
}

func TestASummaryHasAReleaseThatArrivesWhileItIsWritten(t *testing.T) {
	t.Parallel()
	dir := reportdir.Dir{Path: t.TempDir(), Run: "run"}
	require.NoError(t, dir.Summarize(func(releases []review.Release) review.Summary {
		require.NoError(t, dir.Put(review.Release{Name: "late", Action: review.Install}, nil))
		return review.Summary{Releases: releases}
	}))
	text, err := os.ReadFile(filepath.Join(dir.Path, "summary.md"))
	require.NoError(t, err)
	assert.Contains(t, string(text), "`late`")
}

func TestEachWarningIsInOneDocumentWheneverItComes(t *testing.T) {
	t.Parallel()
	dir := reportdir.Dir{Path: t.TempDir(), Run: "run"}
	app := reportdir.Subject{URN: "a", Name: "app"}
	require.NoError(t, reportdir.Dir{Path: dir.Path, Run: "earlier"}.Warn(app, "stale"))
	for range 2 {
		require.NoError(t, dir.Warn(app, "early\n  remedy"))
	}
	require.NoError(t, dir.Warn(app, "found [values]"))
	found := review.Finding{Severity: review.Warning, Check: "values", Message: "found"}
	require.NoError(t, dir.Put(review.Release{URN: app.URN, Name: app.Name, Findings: []review.Finding{found}}, nil))
	require.NoError(t, dir.Warn(app, "late"))
	require.NoError(t, dir.Warn(reportdir.Subject{URN: "b", Name: "unfiled"}, "lone"))
	require.NoError(t, dir.Warn(reportdir.Subject{}, "of the run"))

	require.NoError(t, dir.Summarize(func(releases []review.Release) review.Summary {
		assert.Equal(t, []string{"early\n  remedy", "found [values]"}, releases[0].Warnings)
		assert.Equal(t, []review.Finding{found, {Severity: review.Warning, Message: "early\n  remedy"}}, releases[0].Findings)
		return review.Summary{Releases: releases}
	}))
	text, err := os.ReadFile(filepath.Join(dir.Path, "summary.json"))
	require.NoError(t, err)
	var summary review.Summary
	require.NoError(t, json.Unmarshal(text, &summary))
	assert.ElementsMatch(t, []string{"app: late", "unfiled: lone", "of the run"}, summary.Warnings)
}

func TestAFileThatCannotBeReadIsNotReplaced(t *testing.T) {
	t.Parallel()
	dir := reportdir.Dir{Path: t.TempDir(), Run: "run"}
	path := filepath.Join(dir.Path, "summary.md")
	// Not even root can read a link to itself.
	require.NoError(t, os.Symlink(path, path))
	require.Error(t, dir.Summarize(func([]review.Release) review.Summary { return review.Summary{} }))
	_, err := os.Readlink(path)
	assert.NoError(t, err)
}
