package sources

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestABranchInGitIsFollowedAndOutlivesItsServer(t *testing.T) {
	k, s := start(t)
	repo := chartserver.NewGit(t, chartserver.Options{Username: "ci", Password: "hunter2", TLS: true})
	first := repo.Commit("charts", chart("app", "1.0.0"))
	s.Write("ca.pem", string(repo.CA))
	s.Resources(stack.Chart("app", fmt.Sprintf("chart: %q, repositoryOpts: {username: ci, password: hunter2, caFile: %s}", repo.URL+"@charts/app?ref=main", file("ca.pem"))))
	s.WantReport()
	assert.Contains(t, s.Up(), "commit "+first[:10]+" (app)")
	assert.NotContains(t, s.StateFile(), "hunter2")

	repo.Commit("charts", chart("other", "1.0.0"))
	s.Unchanged()
	assert.Equal(t, first, s.Documents()["app"].Commits[0].Commit)

	second := repo.Commit("charts", chart("app", "2.0.0"))
	moved := "commit " + first[:10] + " → " + second[:10] + " (app)"
	assert.Contains(t, s.Preview(), moved)
	assert.Contains(t, s.Summary(), moved)
	assert.Equal(t, []struct{ Chart, Commit, Previous string }{{"app", second, first}}, s.Documents()["app"].Commits)

	repo.ChangePassword("another")
	assert.Contains(t, s.Fails("up", "--skip-preview"), "the ref of chart app could not be looked up")
	repo.ChangePassword("hunter2")
	s.Up("--skip-preview")
	assert.Equal(t, "app-2.0.0", data(k, "app", "chart"))

	repo.Close()
	assert.Contains(t, s.Up("--refresh", "--skip-preview"), "the cached copy is used, since its source could not confirm it")
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, "app"))
	s.Destroy("--skip-preview")
	assert.Empty(t, stack.History(k, "app"))
}

func TestADependencyInGitRendersAsHelmRendersAClone(t *testing.T) {
	_, s := start(t)
	repo := chartserver.NewGit(t, chartserver.Options{})
	db := chart("db", "1.0.0")
	db.Metadata = "dependencies: [{name: common, version: 1.0.0, repository: 'file://../common'}]"
	db.Files = map[string]string{
		".helmignore": "draft.yaml", "templates/draft.yaml": `{{ fail "it is ignored" }}`, ".gitattributes": "templates export-ignore",
		"templates/db.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {from: "{{ include "name" . }} {{ .Files.Get "link" }}"}}`,
	}
	require.NoError(t, os.Symlink("../common/note", filepath.Join(db.Write(t, repo.Dir), "link")))
	commit := repo.Commit("", chartserver.Chart{Name: "common", Version: "1.0.0", Metadata: "type: library", Files: map[string]string{
		"note": "linked", "templates/_name.tpl": `{{ define "name" }}common{{ end }}`,
	}})
	shop := func(repository string) string {
		metadata := fmt.Sprintf("dependencies: [{name: db, version: 1.0.0, repository: %q}]", repository)
		return chartserver.Chart{Name: "shop", Version: "1.0.0", Metadata: metadata}.Write(t, t.TempDir())
	}

	s.Resources(stack.Chart("shop", fmt.Sprintf("chart: %q, dependencyUpdate: true", shop("git+file://"+repo.Dir+"?ref=main"))))
	assert.Contains(t, s.Up(), "commit "+commit[:10]+" (common, db)")

	cloned := shop("file://" + repo.Dir + "/db")
	s.Helm(3, "dependency", "update", repo.Dir+"/db")
	s.Helm(3, "dependency", "update", cloned)
	want := s.Helm(3, "template", "shop", cloned)
	assert.Contains(t, want, "common linked")
	assert.Equal(t, want+"\n", s.Helm(3, "get", "manifest", "shop"))
}

func TestALoginInAnAddressIsNeverShownAndARewrittenBranchStopsNothing(t *testing.T) {
	k, s := start(t)
	repo := chartserver.NewGit(t, chartserver.Options{Username: "ci", Password: "hunter2"})
	first := repo.Commit("", chart("app", "1.0.0"))
	content := chartserver.NewRepository(t, chartserver.Options{})
	content.Publish(chart("db", "1.0.0"))
	withLogin := func(address string) string { return strings.Replace(address, "://", "://ci:hunter2@", 1) }
	bucket := installPlugin(t, s, "s3", chartserver.LegacyPlugin).Serve("bucket", content)
	app := stack.Chart("app", fmt.Sprintf("chart: %q", withLogin(repo.URL)+"@app?ref=main"))
	db := stack.Chart("db", fmt.Sprintf("chart: db, repositoryOpts: {repo: %q}", withLogin(bucket)))
	s.Resources(app, db)
	s.WantReport()
	assert.NotContains(t, s.Up("--diff"), "hunter2")
	assert.NotContains(t, s.StateFile()+fmt.Sprint(s.Summary(), s.ReportFiles("releases/*")), "hunter2")

	repo.Run("branch", "--move", "trunk")
	s.Resources(app, db, stack.Chart("new", fmt.Sprintf("chart: %q", withLogin(repo.URL)+"@app?ref=main")))
	failure := s.Fails("preview", "--diff")
	assert.Contains(t, failure, `no branch or tag "main"`)
	assert.NotContains(t, failure+fmt.Sprint(s.Summary(), s.ReportFiles("releases/*")), "hunter2")

	repo.Run("switch", "--orphan", "main")
	second := repo.Commit("", chart("app", "2.0.0"))
	repo.Run("branch", "--delete", "--force", "trunk")
	repo.Run("reflog", "expire", "--expire=now", "--all")
	repo.Run("prune")
	s.Env("HELMCHAIN_CACHE_DIR", t.TempDir())
	// The password of the last chart is not known in the preview.
	late := fmt.Sprintf(`chart: %q, repositoryOpts: {username: ci, password: '${login.exported["password"]}'}`, repo.URL+"@app")
	s.Templates("login", e2e.ConfigMap("login", `{password: '{{ print "hunter" 2 }}'}`))
	s.Resources(app, stack.Chart("late", late), stack.Chart("login", "chart: ./login, exports: {password: {kind: ConfigMap, name: login, jsonPath: .data.password}}"))
	assert.Contains(t, s.Up("--refresh"), first[:10]+" → "+second[:10])
	assert.Equal(t, "app-2.0.0", data(k, "app", "chart"))
	assert.Equal(t, "app-2.0.0", data(k, "late", "chart"))
}
