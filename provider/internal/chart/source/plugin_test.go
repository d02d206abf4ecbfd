package source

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
)

func pluginsPath() string { return os.Getenv("HELM_PLUGINS") }

// withBucket isolates a test, and gives it a plugin for s3://.
func withBucket(t *testing.T) (*chartserver.Plugin, *chartserver.Repository) {
	t.Helper()
	isolate(t)
	return chartserver.NewPlugin(t, pluginsPath(), "s3", chartserver.LegacyPlugin), chartserver.NewRepository(t, public)
}

func TestAPluginServesEveryWayToNameAChartWithOneIndex(t *testing.T) {
	plugin, content := withBucket(t)
	signed := app("1.1.0")
	signed.Signer = chartserver.NewSigner(t)
	content.Publish(app("1.0.0"))
	content.Publish(signed)
	content.Put("far.tgz", app("2.0.0").Archive(t))
	content.List(app("2.0.0"), "s3://bucket/charts/far.tgz")
	content.List(app("3.0.0"), content.Put("web.tgz", app("3.0.0").Archive(t)))
	bucket := plugin.Serve("bucket/charts", content)
	web := chartserver.NewRepository(t, public)
	web.List(app("2.0.0"), bucket+"/far.tgz")
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), fmt.Sprintf("repositories: [{name: saved, url: %q}]", bucket+"/"))

	run := newRun()
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{Chart: bucket + "/app-1.0.0.tgz"}, "1.0.0"},
		{Spec{Chart: "app", Repo: bucket, Version: "1.x"}, "1.1.0"},
		{Spec{Chart: "app", Repo: bucket, Version: "1.1.0", Verify: true, Keyring: signed.Signer.Keyring}, "1.1.0"},
		{Spec{Chart: "saved/app", Version: "2.0.0"}, "2.0.0"},
		{Spec{Chart: "saved/app"}, "3.0.0"},
		{Spec{Chart: "app", Repo: web.URL}, "2.0.0"},
	} {
		chart, err := run.Fetch(t.Context(), c.spec)
		require.NoError(t, err)
		assert.Equal(t, c.want, chart.Version)
	}
	outer := needing("outer", fmt.Sprintf("{name: app, version: 1.0.0, repository: %q}, {name: app, version: 2.x, repository: '@saved', alias: b}", bucket))
	chart, err := run.Fetch(t.Context(), Spec{Chart: outer.Write(t, "."), DependencyUpdate: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"app 1.0.0", "app 2.0.0"}, subcharts(chart))
	calls := plugin.Calls()
	assert.Len(t, calls, 5)
	for name, runs := range calls {
		assert.Len(t, runs, 1, name)
	}

	t.Setenv("HELMCHAIN_CACHE_DIR", t.TempDir())
	fetch(t, Spec{Chart: "app", Repo: web.URL})
	assert.Contains(t, plugin.Calls(), "far.tgz", "an HTTP index may point into a bucket")
	refuse(t, Spec{Chart: "app", Repo: bucket, Version: "1.1.0", Verify: true, Keyring: chartserver.NewSigner(t).Keyring}, "not in the keyring")
	refuse(t, Spec{Chart: "app", Repo: bucket, Version: "1.0.0", Verify: true, Keyring: signed.Signer.Keyring}, "getting its provenance")
}

func TestTheCacheStandsInForAPluginAsForAServer(t *testing.T) {
	plugin, content := withBucket(t)
	content.Publish(app("1.0.0"))
	spec := Spec{Chart: "app", Repo: plugin.Serve("bucket", content), Version: "1.0.0"}
	deployed := fetch(t, spec).Digest
	confirm := func(known string) *Chart {
		plugin.Calls()
		chart, err := newRun().Confirm(t.Context(), spec, known)
		require.NoError(t, err)
		return chart
	}
	content.Publish(testChart{Name: "app", Version: "1.0.0"})
	plugin.Serve("bucket", content)
	assert.Equal(t, deployed, confirm(deployed).Digest)
	assert.Empty(t, plugin.Calls())
	assert.NotEqual(t, deployed, confirm("").Digest)

	plugin.Script("echo the session has expired >&2; exit 1")
	assert.ErrorContains(t, confirm("").Unconfirmed, "the session has expired")
	spec.Version = "1.x"
	refuse(t, spec, "getting s3://bucket/index.yaml: the Helm plugin s3 failed: exit status 1: the session has expired")
}

func TestAPluginGetsALoginOnlyForItsOwnSource(t *testing.T) {
	plugin, content := withBucket(t)
	t.Setenv("HELM_PLUGIN_PASSWORD", "inherited")
	content.Publish(app("1.0.0"))
	content.List(app("2.0.0"), "s3://other/far.tgz")
	content.Put("far.tgz", app("2.0.0").Archive(t))
	plugin.Serve("other", content)
	spec := Spec{Chart: "app", Repo: plugin.Serve("bucket", content), Username: "ci", Password: password,
		Cert: []byte("a cert"), Key: []byte("a key"), CA: []byte("a CA")}
	fetch(t, spec)
	calls := plugin.Calls()
	own, other := calls["index.yaml"][0], calls["far.tgz"][0]
	assert.Equal(t, password, own.Variables["HELM_PLUGIN_PASSWORD"])
	assert.Equal(t, []string{"a cert", "a key", "a CA"}, own.Contents)
	left, _ := readFile(own.Arguments[3], maxMetadataSize)
	assert.NotEqual(t, "a key", string(left))
	assert.Empty(t, other.Variables["HELM_PLUGIN_USERNAME"]+other.Variables["HELM_PLUGIN_PASSWORD"])
	assert.Equal(t, []string{"", "", "a CA"}, other.Contents)

	t.Setenv("HELMCHAIN_CACHE_DIR", t.TempDir())
	fetch(t, Spec{Chart: "app", Repo: "s3://me:" + password + "@bucket?token=t"})
	calls = plugin.Calls()
	assert.Equal(t, "s3://me:"+password+"@bucket/index.yaml?token=t", calls["index.yaml"][0].Arguments[5])
	assert.Equal(t, "s3://other/far.tgz", calls["far.tgz"][0].Arguments[5])

	spec.Chart = needing("outer", "{name: app, version: 1.0.0, repository: 's3://other'}").Write(t, t.TempDir())
	spec.DependencyUpdate = true
	fetch(t, spec)
	assert.Empty(t, plugin.Calls()["index.yaml"][0].Variables["HELM_PLUGIN_PASSWORD"])
}

func TestAnAddressReachesAPluginAsOneWordAndUnexpanded(t *testing.T) {
	plugin, content := withBucket(t)
	content.Put("$HOME.tgz", app("1.0.0").Archive(t))
	fetch(t, Spec{Chart: plugin.Serve("bucket", content) + "/$HOME.tgz?a=$(id) --force"})
	assert.Equal(t, []string{"download", "$HOME", "", "", "", "s3://bucket/$HOME.tgz?a=$(id)%20--force"}, plugin.Calls()["$HOME.tgz"][0].Arguments)

	for _, repo := range []string{"--help", "-s3://bucket", "s3:--help"} {
		refuse(t, Spec{Chart: "app", Repo: repo}, "not a valid URL")
	}
	assert.Empty(t, plugin.Calls())
}

func TestAPluginsFailureSaysWhyWithoutSecrets(t *testing.T) {
	plugin, _ := withBucket(t)
	spec := Spec{Chart: "app", Repo: "s3://me:in-the-address@bucket?token=in-the-query", Username: "ci", Password: password}
	for script, want := range map[string]string{
		`echo "$6 $HELM_PLUGIN_PASSWORD in-the-address in-the-query" >&2; exit 2`: "exit status 2: s3://bucket/index.yaml [secret] [secret] [secret]",
		"echo no such key >&2":  "it wrote nothing: no such key",
		"echo partial; exit 1":  "exit status 1",
		"yes":                   "larger than the limit of 1 MiB",
		"exec sleep 600":        "the Helm plugin s3 did not finish in",
		"read answer </dev/tty": "/dev/tty",
	} {
		plugin.Script(script)
		run := newRun()
		run.maxIndexSize = 1 << 20
		if script == "exec sleep 600" {
			run.pluginTimeout = time.Millisecond
		}
		_, err := run.Fetch(t.Context(), spec)
		require.ErrorContains(t, err, want)
		assert.NotRegexp(t, password+"|in-the-", err.Error())
	}
	require.NoError(t, os.Remove(filepath.Join(plugin.Dir, "get.sh")))
	refuse(t, spec, "get.sh: no such file")
}

func TestGitIsNeverLeftToAPlugin(t *testing.T) {
	repo := newGit(t, public)
	repo.Commit("charts", app("1.0.0"))
	scheme, _, _ := strings.Cut(repo.URL, "://")
	helmGit := chartserver.NewPlugin(t, pluginsPath(), scheme, chartserver.LegacyPlugin)
	web := chartserver.NewRepository(t, public)
	web.List(app("1.0.0"), repo.URL+"@charts/app-1.0.0.tgz?ref=main")
	for _, spec := range []Spec{{Chart: repo.URL + "@charts/app"}, {Chart: "app", Repo: repo.URL + "@charts"}, {Chart: "app", Repo: web.URL}} {
		assert.Len(t, fetch(t, spec).Commits, 1, spec)
	}
	assert.Empty(t, helmGit.Calls())
}

func TestAChartInGitMayDependOnABucket(t *testing.T) {
	repo := newGit(t, public)
	content := chartserver.NewRepository(t, public)
	content.Publish(needing("db", ""))
	bucket := chartserver.NewPlugin(t, pluginsPath(), "s3", chartserver.GetterPlugin).Serve("bucket", content)
	repo.Commit("charts", dependent("app", "db", bucket))
	assert.Equal(t, []string{"db 1.0.0"}, subcharts(fetch(t, Spec{Chart: repo.URL + "@charts/app", DependencyUpdate: true})))
}
