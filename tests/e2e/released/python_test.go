package released

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// pythonSDK is an installed SDK. The version of its package is the one that it asks of the plugin.
type pythonSDK struct{ virtualenv, dir, version string }

// installPythonSDK installs the SDK of a commit, or with no commit today's, in a folder of its own.
func installPythonSDK(t *testing.T, commit string) pythonSDK {
	t.Helper()
	tools.Optional(t, "python3")
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	// pip builds inside the source's folder, so it gets a copy.
	source := t.TempDir()
	if commit == "" {
		require.NoError(t, os.CopyFS(source, os.DirFS(filepath.Join(checkout, "sdk", "python"))))
	} else {
		archive := filepath.Join(t.TempDir(), "sdk.tar")
		_, err := tools.Git("archive", "--output", archive, commit+":sdk/python")
		require.NoError(t, err)
		stdout(t, "tar", "-xf", archive, "-C", source)
	}
	sdk := pythonSDK{virtualenv: tools.Toolchain(t, "python"), dir: t.TempDir()}
	stdout(t, filepath.Join(sdk.virtualenv, "bin", "python"), "-m", "pip", "install",
		"--no-index", "--no-deps", "--no-build-isolation", "--target", sdk.dir, source)

	text, err := os.ReadFile(filepath.Join(sdk.dir, "pulumi_helmchain", "pulumi-plugin.json"))
	require.NoError(t, err)
	var plugin struct{ Version string }
	require.NoError(t, json.Unmarshal(text, &plugin))
	sdk.version = plugin.Version
	return sdk
}

// use makes the stack's project a Python one that imports this SDK.
func (sdk pythonSDK) use(t *testing.T, s *stack.Stack) {
	t.Helper()
	require.NoError(t, s.InstallPlugin("language", "python", "1.0.0", tools.PythonHost(t)))
	s.Write("Pulumi.yaml", "name: "+stack.Project+"\nruntime: {name: python, options: {virtualenv: "+sdk.virtualenv+"}}\n")
	s.Env("PYTHONPATH", sdk.dir)
}

func stdout(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s%s", output, &stderr)
	return strings.TrimSpace(string(output))
}
