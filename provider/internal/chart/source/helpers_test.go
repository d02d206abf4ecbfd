package source

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

type (
	testChart = chartserver.Chart
	files     = map[string]string
)

const password = "hunter2"

var (
	public  = chartserver.Options{}
	private = chartserver.Options{Username: "ci", Password: password}
)

func app(version string) testChart {
	return testChart{Name: "app", Version: version, Files: files{"templates/a.yaml": "kind: ConfigMap\n"}}
}

// isolate gives a test its own working directory, cache, and Helm, Docker and GnuPG settings.
func isolate(t testing.TB) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HELMCHAIN_CACHE_DIR", "HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "HELM_PLUGINS", "DOCKER_CONFIG", "GNUPGHOME"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	t.Chdir(t.TempDir())
}

func write(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func newRun() *Fetcher {
	f := NewFetcher()
	f.firstRetry = time.Millisecond
	return f
}

// fetch and refuse each stand for a separate run of the provider.
func fetch(t *testing.T, spec Spec) *Chart {
	t.Helper()
	chart, err := newRun().Fetch(t.Context(), spec)
	require.NoError(t, err)
	return chart
}

func refuse(t *testing.T, spec Spec, reason string) {
	t.Helper()
	_, err := newRun().Fetch(t.Context(), spec)
	require.ErrorContains(t, err, reason)
	require.NotContains(t, err.Error(), password)
}

func cacheFiles(t *testing.T, kind string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(os.Getenv("HELMCHAIN_CACHE_DIR"), kind, "*"))
	require.NoError(t, err)
	return paths
}
