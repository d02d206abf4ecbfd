package stack

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Project is the name of every Stack's project.
const Project = "test"

// Stack is a Workspace with a YAML project, for one test. Its methods fail the test on any error that they don't return.
type Stack struct {
	*Workspace
	// Timeout bounds each command; the default is five minutes.
	Timeout time.Duration

	t testing.TB
}

// New creates an empty stack whose KUBECONFIG points at c. If c is nil, there is no kubeconfig.
// A race in any of its processes fails the test.
func New(t testing.TB, c *cluster.Cluster, opts Options) *Stack {
	t.Helper()
	tools.SkipIfShort(t)
	if c != nil && opts.Kubeconfig == "" {
		opts.Kubeconfig = c.Kubeconfig()
	}
	// t.TempDir would put the test's name into paths, where assertions on output could match it.
	root, err := os.MkdirTemp("", "helmchain-stack-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	w, err := NewWorkspace(root, opts)
	require.NoError(t, err)
	t.Cleanup(func() {
		w.Close()
		assert.NoError(t, w.Races())
	})
	// Commands are short, and with less garbage collection they take a quarter less CPU time.
	w.Env("GOGC", "400")

	s := &Stack{Workspace: w, Timeout: 5 * time.Minute, t: t}
	s.Program("")
	w.Env("VAULT_SERVER_URL", serveVault(t))
	w.Env("VAULT_SERVER_TOKEN", "test")
	require.NoError(t, w.Init(t.Context(), "--secrets-provider", "hashivault://test"))
	return s
}

// Program replaces the program: the part of Pulumi.yaml that follows the name and the runtime.
func (s *Stack) Program(text string) {
	s.t.Helper()
	s.Write("Pulumi.yaml", "name: "+Project+"\nruntime: yaml\n"+text)
}

// Programf is Program with formatting.
func (s *Stack) Programf(format string, args ...any) {
	s.t.Helper()
	s.Program(fmt.Sprintf(format, args...))
}

// Write writes a file in the project, with its folders, and returns its absolute path.
func (s *Stack) Write(path, text string) string {
	s.t.Helper()
	path = filepath.Join(s.Dir, path)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Chart replaces a folder of the project with a chart, and returns its absolute path. Unless files has a Chart.yaml,
// the chart is named after the folder and has version 1.0.0.
func (s *Stack) Chart(dir string, files map[string]string) string {
	s.t.Helper()
	require.True(s.t, filepath.IsLocal(dir) && filepath.Clean(dir) != ".", "%q is not a folder inside the project", dir)
	require.NoError(s.t, os.RemoveAll(filepath.Join(s.Dir, dir)))
	all := map[string]string{"Chart.yaml": "apiVersion: v2\nname: " + filepath.Base(dir) + "\nversion: 1.0.0\n"}
	maps.Copy(all, files)
	for name, text := range all {
		s.Write(filepath.Join(dir, name), text)
	}
	return filepath.Join(s.Dir, dir)
}

// Kubeconfig changes the kubeconfig of later commands. With no text, there is none.
func (s *Stack) Kubeconfig(text string) {
	s.t.Helper()
	require.NoError(s.t, s.SetKubeconfig(text))
}

// Config sets a configuration value.
func (s *Stack) Config(key, value string) {
	s.t.Helper()
	s.Must("config", "set", "--plaintext", key, "--", value)
}

// SecretConfig sets a secret configuration value.
func (s *Stack) SecretConfig(key, value string) {
	s.t.Helper()
	s.Must("config", "set", "--secret", key, "--", value)
}

// Run runs the Pulumi CLI and returns its output. It confirms `up`, `refresh`, `destroy` and `cancel`.
func (s *Stack) Run(args ...string) (string, error) {
	s.t.Helper()
	return s.Start(args...).Wait()
}

// Must runs a command that must succeed, and returns its output.
func (s *Stack) Must(args ...string) string {
	s.t.Helper()
	return s.Start(args...).Succeeds()
}

// Fails runs a command that must fail, and returns its output.
func (s *Stack) Fails(args ...string) string {
	s.t.Helper()
	return s.Start(args...).Fails()
}

// Preview runs a preview that must succeed.
func (s *Stack) Preview(args ...string) string {
	s.t.Helper()
	return s.Must(append([]string{"preview"}, args...)...)
}

// Unchanged runs a preview that must show no change.
func (s *Stack) Unchanged() string {
	s.t.Helper()
	return s.Preview("--expect-no-changes", "--diff")
}

// Up runs an update that must succeed. As for a user, it starts with a preview unless told --skip-preview.
func (s *Stack) Up(args ...string) string {
	s.t.Helper()
	return s.Must(append([]string{"up"}, args...)...)
}

// Refresh runs a refresh that must succeed.
func (s *Stack) Refresh(args ...string) string {
	s.t.Helper()
	return s.Must(append([]string{"refresh"}, args...)...)
}

// Destroy runs a destroy that must succeed.
func (s *Stack) Destroy(args ...string) string {
	s.t.Helper()
	return s.Must(append([]string{"destroy"}, args...)...)
}

// Stdout runs a command that must succeed, and returns only its standard output, as suits --json.
func (s *Stack) Stdout(args ...string) string {
	s.t.Helper()
	return s.stdout(tools.Pulumi, confirmed(args))
}

// Helm runs a command of Helm 3 or 4 that must succeed, and returns its standard output.
func (s *Stack) Helm(major int, args ...string) string {
	s.t.Helper()
	return s.stdout(helm(major), args)
}

// StartHelm starts a command of Helm 3 or 4.
func (s *Stack) StartHelm(major int, args ...string) *Running {
	s.t.Helper()
	return s.running(s.Launch(helm(major), nil, args...))
}

func helm(major int) tools.Tool { return tools.Tool(fmt.Sprint("helm", major)) }

func (s *Stack) stdout(tool tools.Tool, args []string) string {
	s.t.Helper()
	var stdout strings.Builder
	output, err := s.running(s.Launch(tool, &stdout, args...)).Wait()
	require.NoError(s.t, err, "%s%s", output, &stdout)
	return stdout.String()
}

// deadline outlives the test's own context, so that a Stack works in cleanups.
func (s *Stack) deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(s.t.Context()), s.Timeout)
}
