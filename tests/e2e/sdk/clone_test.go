package sdk

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/proc"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// unlockClone keeps the lock's file from being collected, so that the lock lasts as long as the process.
var unlockClone func()

// cloned commits the working tree to a repository of its own, and clones that by URL. The path is the same in every
// run, since Go's build cache goes by path.
var cloned = sync.OnceValues(func() (string, error) {
	checkout, err := tools.Checkout()
	if err != nil {
		return "", err
	}
	cache, err := tools.CacheDir()
	if err != nil {
		return "", err
	}
	root := filepath.Join(cache, "sdk-tests")
	if unlockClone, err = proc.Lock(root + ".lock"); err != nil {
		return "", err
	}
	if err := os.RemoveAll(root); err != nil {
		return "", err
	}
	dir := filepath.Join(root, "helmchain")
	origin := []string{"--git-dir", dir + ".git", "--work-tree", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"}
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", dir + ".git"},
		slices.Concat(origin, []string{"add", "--all"}),
		slices.Concat(origin, []string{"commit", "--quiet", "--message", "The working tree"}),
		{"clone", "--quiet", gitURL(dir), dir},
	} {
		if _, err := run(checkout, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, "git", args...); err != nil {
			return "", err
		}
	}
	return dir, nil
})

func gitURL(clone string) string { return "file://" + clone + ".git" }

// mirror serves the clone's dist on loopback, and returns its URL.
var mirror = sync.OnceValue(func() string {
	dir, _ := cloned() // Its callers have reported that error.
	return httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "dist")))).URL
})

// packaged runs `make dist` in the clone, or as much of it as this machine has the languages for. The download URL is the mirror's.
var packaged = sync.OnceValues(func() (string, error) {
	dir, err := cloned()
	if err != nil {
		return "", err
	}
	targets := []string{"dist-plugin", "dist-go"}
	for program, target := range map[string]string{"python3": "dist-python", "npm": "dist-nodejs"} {
		if _, err := exec.LookPath(program); err == nil {
			targets = append(targets, target)
		}
	}
	if len(targets) == 4 {
		targets = []string{"dist"}
	}
	_, err = run(dir, nil, "make", append(targets, "PLATFORMS=host", "DOWNLOAD_URL="+mirror())...)
	return filepath.Join(dir, "dist"), err
})

func clone(t *testing.T) string {
	t.Helper()
	dir, err := cloned()
	require.NoError(t, err)
	return dir
}

// packages holds the paths of what `make dist` builds.
type packages struct{ version, dir, archive, wheel, tarball, goSDK string }

func dist(t *testing.T) packages {
	t.Helper()
	dir, err := packaged()
	require.NoError(t, err)
	var schema struct{ Version string }
	require.NoError(t, json.Unmarshal([]byte(read(t, clone(t), "schema.json")), &schema))
	v := schema.Version
	return packages{
		version: v, dir: dir,
		archive: filepath.Join(dir, "pulumi-resource-helmchain-v"+v+"-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz"),
		wheel:   filepath.Join(dir, "pulumi_helmchain-"+v+"-py3-none-any.whl"),
		tarball: filepath.Join(dir, "helmchain-pulumi-"+v+".tgz"),
		goSDK:   filepath.Join(dir, "helmchain-go-sdk-v"+v+".tar.gz"),
	}
}

func installArchive(t *testing.T, s *stack.Stack) {
	t.Helper()
	built := dist(t)
	s.Must("plugin", "install", "resource", "helmchain", built.version, "--file", built.archive)
}

func installFromClone(t *testing.T, s *stack.Stack) {
	t.Helper()
	dist(t) // Both write the clone's bin, so they take turns.
	settings := slices.DeleteFunc(s.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "PULUMI_") && !strings.HasPrefix(variable, "PATH=")
	})
	// With another URL than dist's, the plugin would be linked again.
	_, err := run(clone(t), settings, "make", "install", "DOWNLOAD_URL="+mirror())
	require.NoError(t, err)
}

// run runs a build tool with the user's own settings and caches, and returns its standard output.
func run(dir string, env []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	// Variables given to an outer make must not reach the clone's.
	cmd.Env = slices.Concat(os.Environ(), []string{"MAKEFLAGS=", "CGO_ENABLED=0", "GOWORK=off"}, env)
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}

func must(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	stdout, err := run(dir, nil, program, args...)
	require.NoError(t, err)
	return stdout
}
