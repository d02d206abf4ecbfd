package sdk

import (
	"archive/zip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestDistListsEachPackageWithItsChecksum(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	tools.Optional(t, "npm")
	built := dist(t)
	var want []string
	for _, path := range []string{built.archive, built.wheel, built.tarball, built.goSDK} {
		want = append(want, fmt.Sprintf("%x  %s", sha256.Sum256([]byte(read(t, path))), filepath.Base(path)))
	}
	assert.ElementsMatch(t, want, strings.Split(strings.TrimSpace(read(t, built.dir, "SHA256SUMS")), "\n"))
	assert.Contains(t, read(t, clone(t), "examples", "typescript", "package.json"), "file:../../dist/"+filepath.Base(built.tarball))
	assert.Empty(t, must(t, clone(t), "git", "status", "--porcelain"), "packaging leaves the clone clean")
}

func TestEachPackageHasTheLicenceAndThePluginsHasTheNotices(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	tools.Optional(t, "npm")
	built, licence := dist(t), strings.TrimSpace(read(t, clone(t), "LICENSE"))
	require.Contains(t, licence, "Apache License")
	assert.Equal(t, licence, unpack(t, built.tarball, "package/LICENSE"))
	assert.Equal(t, licence, unpack(t, built.goSDK, "sdk/go/LICENSE"))
	assert.Equal(t, licence, unpack(t, built.wheel, "pulumi_helmchain-"+built.version+".dist-info/licenses/LICENSE"))

	legal := must(t, built.dir, "tar", "-xzOf", built.archive, "LICENSE", "THIRD_PARTY_NOTICES.txt")
	assert.True(t, strings.HasPrefix(legal, licence))
	plugin, err := buildinfo.ReadFile(filepath.Join(clone(t), "bin", "pulumi-resource-helmchain"))
	require.NoError(t, err)
	require.NotEmpty(t, plugin.Deps)
	for _, module := range plugin.Deps {
		assert.True(t, strings.Contains(legal, "\n--- "+module.Path+"/"), "the notices lack %s", module.Path)
	}
}

// unpack returns the text of a file in a wheel or a tarball.
func unpack(t *testing.T, archive, name string) string {
	t.Helper()
	if filepath.Ext(archive) != ".whl" {
		return must(t, ".", "tar", "-xzOf", archive, name)
	}
	wheel, err := zip.OpenReader(archive)
	require.NoError(t, err)
	defer wheel.Close()
	text, err := fs.ReadFile(wheel, name)
	require.NoError(t, err)
	return strings.TrimSpace(string(text))
}

func TestDistRefusesAVersionThatTheSDKsLack(t *testing.T) {
	t.Parallel()
	_, err := run(clone(t), nil, "make", "dist-python", "VERSION=99.0.0")
	assert.ErrorContains(t, err, "Run `make generate VERSION=99.0.0` first")
}

func TestGoSDKDoesNotPullInHelmOrKubernetes(t *testing.T) {
	t.Parallel()
	imports := must(t, filepath.Join(clone(t), "sdk", "go"), "go", "list", "-deps", "./...")
	assert.Contains(t, imports, "github.com/pulumi/pulumi/sdk/v3/go/pulumi\n")
	assert.NotRegexp(t, `helm\.sh/|k8s\.io/`, imports+read(t, clone(t), "sdk", "go", "go.mod"))
}
