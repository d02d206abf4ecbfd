package sources

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// files returns the contents of every regular file under root, by path.
func files(t *testing.T, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		found[path] = string(content)
		return err
	}))
	return found
}

func TestEverySourceInstallsAndIsNotNeededToRefreshOrDestroy(t *testing.T) {
	k, s := start(t)
	repository, registry := chartserver.NewRepository(t, chartserver.Options{}), chartserver.NewRegistry(t, chartserver.Options{})
	signer := chartserver.NewSigner(t)
	signed := chart("signed", "1.0.0")
	signed.Signer = signer
	for _, published := range []chartserver.Chart{chart("app", "1.0.0"), chart("app", "1.1.0"), chart("app", "2.0.0-rc.1"), chart("sub", "3.0.0"), signed} {
		repository.Publish(published)
		registry.Publish(published)
	}
	digest := registry.Publish(chart("pinned", "4.0.0"))
	chart("app", "9.9.9").Write(t, s.Dir)
	chart("packed", "5.0.0").WriteArchive(t, s.Dir)
	parent := chartserver.Chart{
		Name: "parent", Version: "1.0.0", Metadata: fmt.Sprintf("dependencies: [{name: sub, version: 3.x, repository: %q}]", repository.URL),
	}.Write(t, s.Dir)
	untouched := files(t, parent)
	s.Write("keyring.gpg", string(signer.Keyring))
	s.Env("HELM_REPOSITORY_CONFIG", s.Write("repositories.yaml",
		fmt.Sprintf(`repositories: [{name: broken, url: "::", caFile: missing.pem}, {name: mine, url: %q}]`, repository.URL)))

	inRepository := fmt.Sprintf(", repositoryOpts: {repo: %q}", repository.URL)
	inRegistry := func(reference string) string {
		return fmt.Sprintf(`chart: "%s/%s", plainHttp: true`, registry.URL, reference)
	}
	sources := []struct{ name, properties, installs string }{
		{"folder", "chart: ./app", "app-9.9.9"},
		{"archive", "chart: ./packed-5.0.0.tgz", "packed-5.0.0"},
		{"url", fmt.Sprintf("chart: %q", repository.Put("download", chart("linked", "6.0.0").Archive(t))), "linked-6.0.0"},
		{"newest", "chart: app" + inRepository, "app-1.1.0"},
		{"exact", "chart: app, version: 1.0.0" + inRepository, "app-1.0.0"},
		{"devel", "chart: app, devel: true" + inRepository, "app-2.0.0-rc.1"},
		{"helm-settings", "chart: mine/app", "app-1.1.0"},
		{"verified", "chart: signed, verify: true, keyring: " + file("keyring.gpg") + inRepository, "signed-1.0.0"},
		{"oci-tag", inRegistry("app:1.0.0"), "app-1.0.0"},
		{"oci-digest", inRegistry("pinned@" + digest), "pinned-4.0.0"},
		{"oci-range", inRegistry("app") + `, version: "^1"`, "app-1.1.0"},
		{"oci-repo", fmt.Sprintf("chart: sub, plainHttp: true, repositoryOpts: {repo: %q}", registry.URL), "sub-3.0.0"},
		{"dependencies", "chart: ./parent, dependencyUpdate: true", "sub-3.0.0"},
	}
	var program []string
	for _, source := range sources {
		program = append(program, stack.Chart(source.name, source.properties))
	}
	s.Resources(program...)
	registry.FailNext(2, http.StatusServiceUnavailable)

	s.Up("--skip-preview")
	for _, source := range sources {
		assert.Equal(t, source.installs, data(k, source.name, "chart"), source.name)
	}
	assert.Equal(t, 1, repository.Count("index.yaml"))
	assert.Equal(t, 1, repository.Count("download"))
	assert.Equal(t, untouched, files(t, parent))

	repository.Close()
	registry.Close()
	require.NoError(t, os.RemoveAll(filepath.Join(s.Dir, "app")))
	s.Env("HELMCHAIN_CACHE_DIR", t.TempDir())
	s.Refresh("--skip-preview", "--expect-no-changes")
	s.Destroy("--skip-preview")
	assert.Empty(t, k.List("Secret", "owner=helm"))
}

func TestRangeIsStableUntilANewerMatchIsPublished(t *testing.T) {
	k, s := start(t)
	repository := chartserver.NewRepository(t, chartserver.Options{})
	repository.Publish(chart("app", "1.6.1"))
	program := func(pinned string) {
		from := fmt.Sprintf("chart: app, repositoryOpts: {repo: %q}", repository.URL)
		s.Resources(stack.Chart("ranged", from+`, version: "~1.6.0"`), stack.Chart("pinned", from+", version: "+pinned))
	}
	program("1.6.1")
	s.Up("--skip-preview")

	repository.Publish(chart("app", "1.7.0"))
	s.Unchanged()

	repository.Publish(chart("app", "1.6.2"))
	program("1.7.0")
	preview := s.Report("preview")
	assert.Equal(t, []string{"update"}, preview.Steps("ranged"))
	assert.Regexp(t, `1\.6\.1.*1\.6\.2`, preview.Said("ranged"))
	s.Up("--skip-preview")
	assert.Equal(t, "app-1.6.2", data(k, "ranged", "chart"))
	assert.Equal(t, "app-1.7.0", data(k, "pinned", "chart"))
	assert.Equal(t, "~1.6.0", s.Saved().Find(stack.ReleaseType, "ranged").Inputs["version"])
}

func TestTwoProcessesShareACacheThatThenNeedsNoNetwork(t *testing.T) {
	t.Parallel()
	repository, cache := chartserver.NewRepository(t, chartserver.Options{}), t.TempDir()
	var program []string
	for i := range 20 {
		name := fmt.Sprint("app", i)
		repository.Publish(chart(name, "1.0.0"))
		program = append(program, stack.Chart(name, fmt.Sprintf("chart: %s, version: 1.0.0, repositoryOpts: {repo: %q}", name, repository.URL)))
	}
	first, second := stack.New(t, nil, stack.Options{}), stack.New(t, nil, stack.Options{})
	for _, s := range []*stack.Stack{first, second} {
		s.Env("HELMCHAIN_CACHE_DIR", cache)
		s.Resources(program...)
	}
	running := first.Start("preview")
	second.Preview()
	running.Succeeds()

	assert.LessOrEqual(t, repository.Count("index.yaml"), 2)

	repository.Close()
	report := first.Report("preview")
	for i := range program {
		assert.Contains(t, report.Said(fmt.Sprint("app", i)), "the cached copy is used")
	}
}
