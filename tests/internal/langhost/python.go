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
	sdk := must(t, ".", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/pulumi/pulumi/sdk/v3")
	p := pythonProject{
		dir: s.Dir, interpreter: Virtualenv(t, filepath.Join(s.Dir, ".venv")),
		launcher: filepath.Join(sdk, "python", "cmd", "pulumi-language-python-exec"),
	}
	attach(t, s, "python", p)
	return p.interpreter
}

// Virtualenv returns the Python of a new virtualenv in dir that has pip-installed some SDKs. It sees the toolchain's
// packages, so that pip finds the SDKs' requirements met and downloads nothing.
func Virtualenv(t testing.TB, dir string, sdks ...string) string {
	t.Helper()
	const sitePackages = "import sysconfig; print(sysconfig.get_path('purelib'))"
	base := filepath.Join(tools.Toolchain(t, "python"), "bin", "python")
	must(t, filepath.Dir(dir), base, "-m", "venv", "--without-pip", dir)
	interpreter := filepath.Join(dir, "bin", "python")
	link := filepath.Join(must(t, dir, interpreter, "-c", sitePackages), "toolchain.pth")
	require.NoError(t, write(link, []byte(must(t, dir, base, "-c", sitePackages))))
	if len(sdks) > 0 {
		require.NoError(t, pipInstall(dir, interpreter, sdks...))
	}
	return interpreter
}

func pipInstall(dir, interpreter string, args ...string) error {
	_, err := run(dir, interpreter, append([]string{"-m", "pip", "install", "--no-index", "--no-build-isolation"}, args...)...)
	return err
}

type pythonProject struct{ dir, interpreter, launcher string }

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
