package sdk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// releaseJob runs the commands of one job of the release workflow in a checkout, as a tag of acme/charts would.
func releaseJob(t *testing.T, checkout, name, tag string) (string, error) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, checkout, ".github/workflows/release.yml")), &workflow))
	var script string
	for _, step := range workflow.Jobs[name].Steps {
		script += step.Run + "\n"
	}
	stubs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(stubs, "gh"), []byte("#!/bin/sh\necho gh \"$@\"\n"), 0o700))
	return run(checkout, []string{
		"GITHUB_REF_NAME=" + tag, "GITHUB_REPOSITORY=acme/charts", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"PATH=" + stubs + string(os.PathListSeparator) + os.Getenv("PATH"),
		// Linking is slow, and the other tests show that the URL reaches the plugin.
		"MAKEFLAGS=PLATFORMS=",
	}, "bash", "-e", "-c", script)
}

func TestReleaseRefusesATagThatIsNotTheVersion(t *testing.T) {
	t.Parallel()
	_, err := releaseJob(t, clone(t), "build", "v99.0.0")
	assert.ErrorContains(t, err, "The tag is v99.0.0, but the Makefile's VERSION is")
}

func TestReleaseGivesEverySDKItsRepositorysURL(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	tools.Optional(t, "npm")
	const url = `"github://api.github.com/acme/charts"`
	built := dist(t)
	tag := "v" + built.version
	checkout := filepath.Join(filepath.Dir(clone(t)), "release")
	origin := checkout + ".git"
	must(t, ".", "git", "clone", "--quiet", "--bare", clone(t), origin)
	must(t, ".", "git", "clone", "--quiet", "--depth", "1", gitURL(checkout), checkout)

	_, err := releaseJob(t, checkout, "build", tag)
	require.NoError(t, err)
	wheel, tarball := filepath.Join("dist", filepath.Base(built.wheel)), filepath.Join("dist", filepath.Base(built.tarball))
	assert.Contains(t, unpack(t, filepath.Join(checkout, wheel), "pulumi_helmchain/_utilities.py"), url)
	assert.Contains(t, unpack(t, filepath.Join(checkout, tarball), "package/utilities.js"), url)

	// The second run is that of a job that failed after it had pushed the Go SDK's tag.
	for range 2 {
		output, err := releaseJob(t, checkout, "publish", tag)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(output, "gh release create "+tag+" "), output)
		assert.Subset(t, strings.Fields(output), []string{"dist/SHA256SUMS", wheel, tarball, "acme/charts", "--prerelease=false"})
	}
	tagged := func(name string) string { return must(t, origin, "git", "show", "sdk/go/"+tag+":sdk/go/"+name) }
	assert.Contains(t, tagged("go.mod"), "module github.com/acme/charts/sdk/go\n")
	assert.Contains(t, tagged("helmchain/chart.go"), `"github.com/acme/charts/sdk/go/helmchain/internal"`)
	assert.Contains(t, tagged("helmchain/internal/pulumiUtilities.go"), url)
	assert.Contains(t, tagged("LICENSE"), "Apache License")

	require.NoError(t, os.WriteFile(filepath.Join(checkout, wheel), []byte("cut short"), 0o600))
	output, err := releaseJob(t, checkout, "publish", tag)
	assert.ErrorContains(t, err, "FAILED")
	assert.NotContains(t, output, "gh release")
}
