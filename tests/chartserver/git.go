package chartserver

import (
	"io"
	"log"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Git is a git repository with the branch main, served by git's own http-backend.
type Git struct {
	*Server
	// URL is its git+http(s):// address, and Dir its work tree.
	URL, Dir string
}

// gitEnv keeps the user's own settings away from the repository.
var gitEnv = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}

// NewGit starts a server of one empty repository. The flags are those of `git init`.
func NewGit(t testing.TB, options Options, flags ...string) *Git {
	t.Helper()
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	root := t.TempDir()
	g := &Git{Dir: filepath.Join(root, "repo")}
	g.Server = newServer(t, options, &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, gitEnv...),
	})
	g.URL = "git+" + g.server.URL + "/repo"
	require.NoError(t, os.Mkdir(g.Dir, 0o700))
	g.Run(append([]string{"init", "--template=", "--initial-branch=main"}, flags...)...)
	return g
}

// Run runs git in the work tree, and returns what it prints.
func (g *Git) Run(args ...string) string {
	g.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Tester", "-c", "user.email=tester@example.com"}, args...)...)
	command.Dir = g.Dir
	command.Env = append([]string{"PATH=" + os.Getenv("PATH")}, gitEnv...)
	output, err := command.CombinedOutput()
	require.NoError(g.t, err, string(output))
	return strings.TrimSpace(string(output))
}

// Commit writes charts under a folder of the work tree, commits all that is there, and returns the commit.
func (g *Git) Commit(folder string, charts ...Chart) string {
	g.t.Helper()
	for _, chart := range charts {
		chart.Write(g.t, filepath.Join(g.Dir, folder))
	}
	g.Run("add", "--all")
	g.Run("commit", "--allow-empty", "--message=Change")
	return g.Run("rev-parse", "HEAD")
}
