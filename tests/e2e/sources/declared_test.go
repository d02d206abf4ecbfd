package sources

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestSubChartsAreThoseDeclaredOrTheMismatchIsNamed(t *testing.T) {
	k, s := start(t)
	repository := chartserver.NewRepository(t, chartserver.Options{})
	versioned := func(name, version string) chartserver.Chart {
		return chartserver.Chart{Name: name, Version: version, Files: map[string]string{
			"templates/stamp.yaml": e2e.ConfigMap(`"{{ .Release.Name }}-{{ .Chart.Name }}"`, `{version: "{{ .Chart.Version }}"}`),
		}}
	}
	needing := func(name, dependencies string) chartserver.Chart {
		return chartserver.Chart{Name: name, Version: "1.0.0", Metadata: "dependencies: [" + strings.ReplaceAll(dependencies, "REPO", repository.URL) + "]"}
	}
	repository.Publish(versioned("db", "2.0.0"))
	repository.Publish(versioned("queue", "2.0.0"))
	repository.Publish(versioned("web", "1.1.0"))
	app := needing("app", `{name: db, version: 2.0.0, repository: "REPO"}, {name: web, version: 1.x, repository: "REPO"}, {name: inner, version: 1.0.0}`).Write(t, s.Dir)
	s.Write("app/Chart.lock", "dependencies: [{name: web, version: 1.1.0}]")
	versioned("web", "1.0.0").Write(t, app+"/charts")
	versioned("db", "1.0.0").Write(t, app+"/charts")
	inner := needing("inner", `{name: queue, version: 1.x, alias: old}, {name: queue, version: 2.x, alias: new, repository: "REPO"}`).Write(t, app+"/charts")
	versioned("queue", "1.0.0").Write(t, inner+"/charts")

	s.Resources(stack.Chart("held", "chart: ./app"), stack.Chart("fetched", "chart: ./app, dependencyUpdate: true"))
	report := s.Report("up", "--skip-preview")
	assert.Contains(t, report.Said("held"), "Chart.yaml asks for db 2.0.0, and charts/ holds 1.0.0")
	assert.Contains(t, report.Said("held"), "charts/inner/Chart.yaml asks for queue 2.x as new, and charts/ holds 1.0.0, so new is left out")
	assert.Contains(t, report.Said("held"), "Chart.lock asks for web 1.1.0, and charts/ holds 1.0.0")
	assert.Equal(t, s.Helm(3, "template", "held", app), strings.TrimSuffix(s.Helm(3, "get", "manifest", "held"), "\n"))
	assert.NotContains(t, report.Said("fetched"), "asks for")
	for name, version := range map[string]string{"held-db": "1.0.0", "fetched-db": "2.0.0", "fetched-web": "1.1.0", "fetched-old": "1.0.0", "fetched-new": "2.0.0"} {
		assert.Equal(t, version, data(k, name, "version"), name)
	}
}

func TestAVersionThatIsPublishedAgainIsAnnouncedAndNeverUndone(t *testing.T) {
	k, s := start(t)
	repository, registry := chartserver.NewRepository(t, chartserver.Options{}), chartserver.NewRegistry(t, chartserver.Options{})
	publish := func(content string) {
		app := chart("app", "1.0.0")
		app.Files["templates/stamp.yaml"] = e2e.ConfigMap(`"{{ .Release.Name }}"`, "{content: "+content+"}")
		repository.Publish(app)
		registry.Publish(app)
	}
	chartserver.Chart{Name: "outer", Version: "3.0.0", Metadata: fmt.Sprintf("dependencies: [{name: app, version: 1.0.0, repository: %q}]", repository.URL)}.Write(t, s.Dir)
	s.Resources(stack.Chart("indexed", fmt.Sprintf("chart: app, version: 1.0.0, repositoryOpts: {repo: %q}", repository.URL)),
		stack.Chart("tagged", fmt.Sprintf(`chart: "%s/app:1.0.0", plainHttp: true`, registry.URL)),
		stack.Chart("outer", "chart: ./outer, dependencyUpdate: true"))
	up := func(cache, content string, isAnnounced bool, args ...string) {
		t.Helper()
		s.Env("HELMCHAIN_CACHE_DIR", cache)
		report := s.Report(append([]string{"up", "--skip-preview"}, args...)...)
		for _, name := range []string{"indexed", "tagged", "outer"} {
			assert.Equal(t, content, data(k, name, "content"), name)
			assert.Equal(t, isAnnounced, strings.Contains(report.Said(name), "the source has other content for app 1.0.0"), report.Output)
		}
	}
	warm, stale, cold := t.TempDir(), t.TempDir(), t.TempDir()
	full := filepath.Join(warm, "blobs", strings.Repeat("0", 64))
	require.NoError(t, os.MkdirAll(filepath.Dir(full), 0o700))
	require.NoError(t, os.WriteFile(full, nil, 0o600))
	require.NoError(t, os.Truncate(full, 1<<30))
	require.NoError(t, os.Chtimes(full, time.Time{}, time.Unix(1, 0)))

	publish("first")
	up(warm, "first", false)
	assert.NoFileExists(t, full, "the cache is over its limit")
	require.NoError(t, os.CopyFS(stale, os.DirFS(warm)))
	publish("second")
	up(cold, "second", true)
	up(warm, "second", false, "--expect-no-changes")

	requests := len(repository.Requests()) + len(registry.Requests())
	s.Unchanged()
	assert.Equal(t, requests, len(repository.Requests())+len(registry.Requests()), "what is deployed and cached needs no network")

	publish("third")
	up(warm, "third", true, "--refresh")

	repository.Close()
	registry.Close()
	s.Env("HELMCHAIN_CACHE_DIR", stale)
	assert.Contains(t, s.Fails("up", "--skip-preview"), "the cached copy of app 1.0.0 is not the one that was deployed")
	assert.Equal(t, "third", data(k, "indexed", "content"))
}

func TestChartsThatHelmDeploysAreDeployed(t *testing.T) {
	k, s := start(t)
	repository, registry := chartserver.NewRepository(t, chartserver.Options{}), chartserver.NewRegistry(t, chartserver.Options{})
	repository.Publish(chart("app", "2.0.0"))
	s.Helm(3, "repo", "add", "acme", repository.URL)
	chart("app", "1.0.0").Write(t, filepath.Join(s.Dir, "acme"))
	assert.Contains(t, s.Helm(3, "template", "acme/app"), "app-1.0.0")

	registry.Publish(chart("pointed", "1.0.0"))
	repository.List(chart("pointed", "1.0.0"), registry.URL+"/pointed:1.0.0")
	large := chart("large", "1.0.0")
	large.Files["data.txt"] = strings.Repeat("0", 6<<20)
	s.Helm(4, "template", large.Write(t, s.Dir))
	signed := chart("signed", "1.0.0")
	signed.Signer = chartserver.NewSigner(t)
	s.Helm(4, "verify", signed.WriteArchive(t, s.Dir), "--keyring", s.Write("pubring.kbx", string(signed.Signer.Keybox())))
	for name, schema := range map[string]string{"strict": `{"properties": {"password": {"pattern": "^x"}}}`, "broken": `{"type": `} {
		wrong := chart(name, "1.0.0")
		wrong.Files["values.schema.json"] = schema
		wrong.Write(t, s.Dir)
	}
	s.Write("pipe.sh", "while :; do echo y; done | head -1 >/dev/null\ncat\n")
	s.Write("password", password)

	strict := "chart: ./strict, values: {password: {fn::secret: {fn::readFile: ./password}}}"
	s.Resources(stack.Chart("folder", "chart: acme/app"),
		stack.Chart("pointed", fmt.Sprintf("chart: pointed, plainHttp: true, repositoryOpts: {repo: %q}", repository.URL)),
		stack.Chart("large", "chart: ./large, helmVersion: 4"),
		stack.Chart("signed", "chart: ./signed-1.0.0.tgz, verify: true, keyring: "+file("pubring.kbx")),
		stack.Chart("strict", strict+", skipChecks: [schema]"),
		stack.Provider("lenient", "skipChecks: [schema]"), stack.Chart("broken", "chart: ./broken", stack.Using("lenient")),
		stack.Chart("piped", "chart: ./acme/app, timeout: 20, postRenderer: {command: sh, args: [pipe.sh]}"))
	report := s.Report("up", "--skip-preview")
	for name, want := range map[string]string{"folder": "app", "pointed": "pointed", "large": "large", "signed": "signed", "strict": "strict", "broken": "broken", "piped": "app"} {
		assert.Equal(t, want+"-1.0.0", data(k, name, "chart"), name)
	}
	assert.Contains(t, report.Said("folder"), "acme is also one of Helm's repositories")
	assert.NotContains(t, report.Said("piped"), "Helm's repositories")
	assert.Regexp(t, `(?s)values.schema.json.*/password.*skipChecks lets it pass\) \[schema\]`, report.Said("strict"))
	assert.NotContains(t, report.Output, password)

	refuses(t, s, []refusal{{"strict", strings.Replace(strict, "values: {", "values: {more: 1, ", 1), "add schema to skipChecks"}})
}

func TestAPostRendererIsJudgedByItsOutputAlone(t *testing.T) {
	k, s := start(t)
	k.Apply(e2e.ConfigMap("outside", "{region: north}"))
	s.Templates("app", e2e.ConfigMap(`"{{ .Release.Name }}"`, `{word: WORD, run: RUN, token: "{{ randAlphaNum 9 }}", `+
		`region: "{{ dig "data" "region" "none" (lookup "v1" "ConfigMap" .Release.Namespace "outside") }}"}`))
	// Its process ID makes one of its edits differ on every run.
	s.Write("filter.sh", `word=$(cat word) && sed "s/WORD/$word$SUFFIX/; s/RUN/run$$/"`)
	s.Write("word", "first")
	const filtered = "chart: ./app, postRenderer: {command: sh, args: [filter.sh]}"
	s.Resources(stack.Chart("three", filtered), stack.Chart("four", filtered+", helmVersion: 4"), stack.Chart("held", filtered, "ignoreChanges: [postRenderer]"))
	s.Up("--skip-preview")

	k.Patch("ConfigMap", "outside", "kubectl", "{data: {region: south}}")
	assert.NotContains(t, s.Unchanged(), "post-renderer")

	s.Write("word", "second")
	output := s.Up()
	assert.Contains(t, output, "the post-renderer's output changed")
	e2e.AssertLine(t, output, `data.word: "first" => "second"`)
	for _, name := range []string{"three", "four"} {
		assert.Equal(t, "second", data(k, name, "word"))
		assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, name))
	}
	assert.Equal(t, firstRevision, stack.History(k, "held"))

	require.NoError(t, os.Remove(filepath.Join(s.Dir, "word")))
	assert.Contains(t, s.Fails("preview"), "post-renderer sh: exit status 1")
	s.Write("word", "second")

	s.Kubeconfig("")
	s.Unchanged()
	s.Env("SUFFIX", "-more")
	offline := s.Report("preview")
	assert.Equal(t, []string{"update"}, offline.Steps("three"))
	assert.Contains(t, offline.Said("three"), "revision 3")
}
