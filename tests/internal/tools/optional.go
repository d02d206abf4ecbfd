package tools

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/proc"
)

// Missing skips a test that needs something this machine lacks. In CI it fails the test instead.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must run every test: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Optional returns the path of a program that can't be built here, such as python3 or node. See Missing.
func Optional(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, "%s is not on PATH", program)
	}
	return path
}

// Installed is Path for a tool that can't be built here, such as Helmfile. See Missing.
func Installed(t testing.TB, tool Tool) string {
	t.Helper()
	path, err := Path(tool)
	if err != nil {
		Missing(t, "%v", err)
	}
	return path
}

// PythonHost returns Pulumi's language host for Python, which is in no module that can be built here. See Missing.
func PythonHost(t testing.TB) string {
	t.Helper()
	const program = "pulumi-language-python"
	cache, err := CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	// Pulumi's own releases put it beside the CLI.
	for _, candidate := range []string{program, filepath.Join(cache, "python-host", "bin", program)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, "%s is not on PATH; run `.ci/conda python-host pulumi-sdk-python`", program)
	return ""
}

// Toolchain is ToolchainPath for a test. See Missing.
func Toolchain(t testing.TB, language string) string {
	t.Helper()
	Optional(t, map[string]string{"python": "python3", "nodejs": "npm"}[language])
	dir, err := ToolchainPath(language)
	require.NoError(t, err)
	return dir
}

// ToolchainPath returns the folder with the packages pinned for "python" or "nodejs", and installs them on first use.
func ToolchainPath(language string) (string, error) {
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	// Two tests must not install at once.
	unlock, err := proc.Lock(filepath.Join(cache, "toolchain-"+language+".lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command(filepath.Join(checkout, ".ci", "toolchain"), language)
	cmd.Stderr = os.Stderr
	dir, err := cmd.Output()
	return strings.TrimSpace(string(dir)), err
}

// Charts returns the folder of public charts that HELMCHAIN_CHARTS names. See Missing.
func Charts(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("HELMCHAIN_CHARTS")
	if dir == "" {
		Missing(t, "HELMCHAIN_CHARTS doesn't name a folder of public charts")
	}
	if !filepath.IsAbs(dir) || !exists(dir) {
		t.Fatalf("HELMCHAIN_CHARTS must be the absolute path of a folder, not %q", dir)
	}
	return dir
}

// SkipIfShort keeps a test that runs any of the tools out of `make test-unit`.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a cluster, Pulumi or Helm")
	}
}
