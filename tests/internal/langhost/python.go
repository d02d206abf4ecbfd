package langhost

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Python serves the runtime `python` to a stack's commands. It makes the project's .venv, into which pip installs
// requirements.txt, and returns its interpreter.
func Python(t testing.TB, s *stack.Stack) string {
	t.Helper()
	tools.Optional(t, "python3")
	attach(t, s, "python")
	return interpreterIn(filepath.Join(s.Dir, ".venv"))
}

// Virtualenv returns the Python of a new virtualenv in dir that has pip-installed some SDKs.
func Virtualenv(t testing.TB, dir string, sdks ...string) string {
	t.Helper()
	tools.Optional(t, "python3")
	require.NoError(t, makeVirtualenv(dir))
	if len(sdks) > 0 {
		require.NoError(t, pipInstall(dir, interpreterIn(dir), sdks...))
	}
	return interpreterIn(dir)
}

func interpreterIn(virtualenv string) string { return filepath.Join(virtualenv, "bin", "python") }

// makeVirtualenv makes one that sees the toolchain's packages, so that pip finds the SDKs' requirements met and
// downloads nothing.
func makeVirtualenv(dir string) error {
	const sitePackages = "import sysconfig; print(sysconfig.get_path('purelib'))"
	toolchain, err := tools.ToolchainPath("python")
	if err != nil {
		return err
	}
	if _, err := run(filepath.Dir(dir), interpreterIn(toolchain), "-m", "venv", "--without-pip", dir); err != nil {
		return err
	}
	own, err := run(dir, interpreterIn(dir), "-c", sitePackages)
	if err != nil {
		return err
	}
	pinned, err := run(dir, interpreterIn(toolchain), "-c", sitePackages)
	if err != nil {
		return err
	}
	return write(filepath.Join(own, "toolchain.pth"), []byte(pinned))
}

func pipInstall(dir, interpreter string, args ...string) error {
	_, err := run(dir, interpreter, append([]string{"-m", "pip", "install", "--no-index", "--no-build-isolation"}, args...)...)
	return err
}

type pythonProject struct{ dir, interpreter, launcher string }

func newPythonProject(dir string) (pythonProject, error) {
	sdk, err := run(".", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/pulumi/pulumi/sdk/v3")
	if err != nil {
		return pythonProject{}, err
	}
	virtualenv := filepath.Join(dir, ".venv")
	launcher := filepath.Join(sdk, "python", "cmd", "pulumi-language-python-exec")
	return pythonProject{dir: dir, interpreter: interpreterIn(virtualenv), launcher: launcher}, makeVirtualenv(virtualenv)
}

func (pythonProject) generate(pkg *schema.Package, request *rpc.GeneratePackageRequest, loader schema.ReferenceLoader) (map[string][]byte, error) {
	return python.GeneratePackage("pulumi-language-python", pkg, request.GetExtraFiles(), loader)
}

func (p pythonProject) link(sdk string) error {
	path := filepath.Join(p.dir, "requirements.txt")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(strings.Fields(string(text)), sdk) {
		return nil
	}
	return write(path, fmt.Appendln(text, sdk))
}

func (p pythonProject) install() error {
	return pipInstall(p.dir, p.interpreter, "--requirement", "requirements.txt")
}

func (p pythonProject) plugins() ([]*plugin.PulumiPluginJSON, error) {
	return pluginsIn(p.dir, ".venv", "lib", "*", "site-packages", "*")
}

func (p pythonProject) program(ctx context.Context, request *rpc.RunRequest, engine string) (*exec.Cmd, error) {
	return exec.CommandContext(ctx, p.interpreter, "-u", p.launcher,
		"--monitor", request.GetMonitorAddress(), "--engine", engine,
		"--organization", request.GetOrganization(), "--project", request.GetProject(), "--stack", request.GetStack(),
		"--root_directory", request.GetInfo().GetRootDirectory(), "--pwd", request.GetPwd(),
		"--dry_run", fmt.Sprint(request.GetDryRun()), "--parallel", fmt.Sprint(request.GetParallel()),
		request.GetInfo().GetEntryPoint(),
	), nil
}
