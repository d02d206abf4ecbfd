package sdk

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestDistListsEachPackageWithItsChecksum(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	tools.Optional(t, "npm")
	built := dist(t)
	var want []string
	for _, path := range []string{built.archive, built.wheel, built.tarball} {
		want = append(want, fmt.Sprintf("%x  %s", sha256.Sum256([]byte(read(t, path))), filepath.Base(path)))
	}
	assert.ElementsMatch(t, want, strings.Split(strings.TrimSpace(read(t, built.dir, "SHA256SUMS")), "\n"))
	assert.Contains(t, read(t, clone(t), "examples", "typescript", "package.json"), "file:../../dist/"+filepath.Base(built.tarball))
	assert.Empty(t, must(t, clone(t), "git", "status", "--porcelain"), "packaging leaves the clone clean")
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
