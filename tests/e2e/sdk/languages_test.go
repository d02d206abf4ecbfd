package sdk

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/langhost"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A runner starts `preview` or `up` of the project's program on a stack, or in Python `destroy`. Its one flag is --expect-no-changes.
type runner func(stackName, command string, flags ...string) *stack.Running

// toolchain returns the folder with a language's pinned packages. It skips the test if the language is missing.
func toolchain(t *testing.T, language string) string {
	t.Helper()
	tools.Optional(t, map[string]string{"python": "python3", "nodejs": "npm"}[language])
	dist(t) // This installs the toolchains, which two tests must not do at once.
	return must(t, clone(t), ".ci/toolchain", language)
}

// virtualenv returns the Python of a new virtualenv in dir that has pip-installed the SDK.
func virtualenv(t *testing.T, dir, sdk string) string {
	t.Helper()
	toolchain(t, "python")
	return langhost.Virtualenv(t, dir, sdk)
}

// pythonWithCLI is for a project whose virtualenv is .venv.
func pythonWithCLI(t *testing.T, s *stack.Stack, sdk string) runner {
	t.Helper()
	require.NoError(t, s.InstallPlugin("language", "python", "1.0.0", tools.PythonHost(t)))
	virtualenv(t, filepath.Join(s.Dir, ".venv"), sdk)
	return withCLI(s)
}

func pythonFromWheel(t *testing.T, s *stack.Stack) runner {
	t.Helper()
	python, driver := virtualenv(t, t.TempDir(), dist(t).wheel), s.Write("../driver.py", read(t, "testdata", "driver.py"))
	return func(stackName, command string, flags ...string) *stack.Running {
		return s.StartProgram(python, slices.Concat([]string{driver, stackName, command}, flags)...)
	}
}

// nodeFromTarball installs the SDK above the project, with links to the toolchain's packages for all else.
func nodeFromTarball(t *testing.T, s *stack.Stack) runner {
	t.Helper()
	modules := filepath.Join(toolchain(t, "nodejs"), "node_modules")
	install := []string{"install", "--offline", "--ignore-scripts", "--no-audit", "--install-links=false", dist(t).tarball}
	for _, name := range []string{"@pulumi/pulumi", "@pulumi/kubernetes", "@types/node"} {
		install = append(install, filepath.Join(modules, name))
	}
	must(t, filepath.Dir(s.Write("../package.json", "{}")), "npm", install...)
	// The tarball's declarations must describe the SDK, as its source does for the linter.
	must(t, s.Dir, filepath.Join(modules, ".bin", "tsc"), "--noEmit")

	driver := s.Write("../driver.ts", read(t, "testdata", "driver.ts"))
	return func(stackName, command string, flags ...string) *stack.Running {
		args := []string{"--transpile-only", "--project", "tsconfig.json", driver, stackName, command}
		return s.StartProgram(filepath.Join(modules, ".bin", "ts-node"), append(args, flags...)...)
	}
}

func goFromClone(t *testing.T, s *stack.Stack) runner {
	t.Helper()
	must(t, s.Dir, "go", "mod", "edit", "-replace", "github.com/helmchain/pulumi-helmchain/sdk/go="+filepath.Join(clone(t), "sdk", "go"))
	// The plugin must be there under the version of the program's pulumi-kubernetes SDK.
	version := must(t, s.Dir, "go", "list", "-m", "-f", "{{.Version}}", "github.com/pulumi/pulumi-kubernetes/sdk/v4")
	require.NoError(t, s.InstallPlugin("resource", "kubernetes", strings.TrimPrefix(version, "v"), toolPath(t, tools.Peer)))
	langhost.Go(t, s)
	return withCLI(s)
}

// withCLI gives the CLI the flags that the Automation API would.
func withCLI(s *stack.Stack) runner {
	return func(stackName, command string, flags ...string) *stack.Running {
		mode := map[string]string{"preview": "--diff", "up": "--skip-preview"}[command]
		return s.Start(slices.Concat([]string{command, mode, "--stack", stackName}, flags)...)
	}
}
