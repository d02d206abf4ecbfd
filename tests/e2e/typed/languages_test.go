package typed

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/langhost"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A language has the same program as the others, in the folder of testdata that is named after its runtime.
type language struct {
	runtime, file string
	// prepare serves the runtime, installs helmchain's own SDK, and returns the type checker.
	prepare func(t *testing.T, s *stack.Stack) func() (string, error)

	// mistakes are a wrong key and a wrong type.
	mistakes []change
	// upgrade follows the key that version 2.0.0 renames. Its complaint is of the program without it.
	upgrade change
	// unlink takes out the shop's dependency.
	unlink edit
}

// A change is an edit that the type checker has a complaint about.
type change struct {
	edit
	complaint string
}

// mypy names the call and not the key, since a generated class has two signatures.
const noOverload = `No overload variant of "WebShop" matches`

var python = language{
	runtime: "python", file: "__main__.py",
	prepare: func(t *testing.T, s *stack.Stack) func() (string, error) {
		interpreter := langhost.Python(t, s)
		s.Must("package", "add", "helmchain")
		toolchain := tools.Toolchain(t, "python")
		// The linter's cache already holds Pulumi's own types.
		return checker(s, filepath.Join(toolchain, "bin", "mypy"), "--config-file", inCheckout(t, ".ci", "python", "mypy.ini"),
			"--cache-dir", filepath.Join(toolchain, "mypy-cache"), "--python-executable", interpreter, "__main__.py")
	},
	mistakes: []change{
		{edit{`"time_to_live"`, `"time_to_life"`}, noOverload},
		{edit{`"replica_count": 2`, `"replica_count": "two"`}, noOverload},
		{edit{`log_level="warn"`, `log_lvl="warn"`}, `Unexpected keyword argument "log_lvl"`},
	},
	upgrade: change{edit{`"replica_count"`, `"replicas"`}, noOverload},
	unlink:  edit{"depends_on=[between]", ""},
}

var typeScript = language{
	runtime: "nodejs", file: "index.ts",
	prepare: func(t *testing.T, s *stack.Stack) func() (string, error) {
		tsc := langhost.NodeJS(t, s)
		s.Must("package", "add", "helmchain")
		return checker(s, tsc, "--noEmit")
	},
	mistakes: []change{
		{edit{`"time-to-live"`, `"time-to-life"`}, `"time-to-life"`},
		{edit{"replicaCount: 2", `replicaCount: "two"`}, "Type 'string' is not assignable"},
	},
	upgrade: change{edit{"replicaCount", "replicas"}, "'replicaCount' does not exist"},
	unlink:  edit{"dependsOn: [between]", ""},
}

var golang = language{
	runtime: "go", file: "main.go",
	prepare: func(t *testing.T, s *stack.Stack) func() (string, error) {
		for _, file := range []string{"go.mod", "go.sum"} {
			s.Write(file, read(t, inCheckout(t, "examples", "go", file)))
		}
		langhost.Go(t, s)
		output, err := checker(s, "go", "mod", "edit", "-replace", "github.com/helmchain/pulumi-helmchain/sdk/go="+inCheckout(t, "sdk", "go"))()
		require.NoError(t, err, output)
		// The plugin must be there under the version of the program's pulumi-kubernetes SDK.
		version, err := checker(s, "go", "list", "-m", "-f", "{{.Version}}", "github.com/pulumi/pulumi-kubernetes/sdk/v4")()
		require.NoError(t, err, version)
		peer, err := tools.Path(tools.Peer)
		require.NoError(t, err)
		require.NoError(t, s.InstallPlugin("resource", "kubernetes", strings.Trim(version, "v\n"), peer))
		// This compiles the program without the seconds that it takes to link it.
		return checker(s, "go", "list", "-export", "-buildvcs=false")
	},
	mistakes: []change{
		{edit{"TimeToLive", "TimeToLife"}, "unknown field TimeToLife"},
		{edit{"pulumi.Int(2)", `pulumi.String("two")`}, `cannot use pulumi.String("two")`},
	},
	upgrade: change{edit{"ReplicaCount", "Replicas"}, "unknown field ReplicaCount"},
	unlink:  edit{"{between}", "{between}[:0]"},
}

// checker runs a tool in the project, with the user's own settings and caches.
func checker(s *stack.Stack, program string, args ...string) func() (string, error) {
	return func() (string, error) {
		cmd := exec.Command(program, args...)
		cmd.Dir = s.Dir
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
}

func inCheckout(t *testing.T, path ...string) string {
	t.Helper()
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	return filepath.Join(checkout, filepath.Join(path...))
}
