// Package tools finds the real programs that the tests run, and builds those that the machine lacks from the Go
// modules pinned under tests/tools.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

// found remembers each tool's path, since asking a program for its version can take a second.
var found sync.Map

// Path returns the absolute path of a program. It takes the first of:
//
//   - the file named by HELMCHAIN_<TOOL>, such as HELMCHAIN_HELM3 or HELMCHAIN_KUBE_APISERVER;
//   - for a part of Kubernetes, only the version that HELMCHAIN_KUBERNETES asks for, if it is set;
//   - a suitable version on PATH;
//   - a suitable package installed with the prefix <CacheDir>/<tool>, as .ci/conda does;
//   - the pinned version in the cache, which it builds if need be. Helmfile has none.
func Path(tool Tool) (string, error) {
	find, _ := found.LoadOrStore(tool, sync.OnceValues(func() (string, error) { return locate(tool) }))
	path, err := find.(func() (string, error))()
	if err != nil {
		return "", fmt.Errorf("getting %s: %w", tool, err)
	}
	return filepath.Abs(path)
}

func locate(tool Tool) (string, error) {
	if commit, ok := strings.CutPrefix(string(tool), releasedPrefix); ok {
		return releasedPlugin(commit)
	}
	r, ok := catalog[tool]
	if !ok {
		return "", errors.New("no such tool")
	}
	if path := os.Getenv("HELMCHAIN_" + strings.ToUpper(strings.ReplaceAll(string(tool), "-", "_"))); path != "" {
		return exec.LookPath(path)
	}
	if minor := Kubernetes(); minor != "" && r.module == kubernetesModule {
		return installedKubernetes(minor, tool)
	}
	program := cmp.Or(r.program, string(tool))
	if path, err := exec.LookPath(program); err == nil && r.accepts(path) {
		return path, nil
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	if path, err := exec.LookPath(filepath.Join(cache, string(tool), "bin", program)); err == nil && (r.versionArg == "" || r.accepts(path)) {
		return path, nil
	}
	if r.conda != "" {
		return "", fmt.Errorf("it is not on PATH; run `.ci/conda %s %s`", tool, r.conda)
	}
	return r.cached(cache, tool, program)
}

func (r recipe) accepts(path string) bool {
	if r.versionArg == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, r.versionArg)
	cmd.Env = append(os.Environ(), "PULUMI_SKIP_UPDATE_CHECK=true")
	out, err := cmd.Output()
	return err == nil && suits(string(out), r.oldest)
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)

// suits reports whether the first version in a program's output is no older than oldest, and has its major version.
func suits(output, oldest string) bool {
	have, err := version.ParseGeneric(versionPattern.FindString(output))
	want := version.MustParseGeneric(oldest)
	return err == nil && have.Major() == want.Major() && have.AtLeast(want)
}

// CacheDir returns the folder that holds built programs, and creates it.
func CacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "helmchain", "tools")
	return dir, os.MkdirAll(dir, 0o755)
}

// Checkout returns the root of the repository that holds the working directory.
func Checkout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "tests", "tools", "kube", "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working directory is outside the helmchain checkout")
}
