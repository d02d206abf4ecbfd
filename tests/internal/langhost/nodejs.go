package langhost

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// NodeJS serves the runtime `nodejs` to a stack's commands, and returns the path of tsc. A link above the project gives
// it the toolchain's packages. Programs are TypeScript, and run without being type-checked.
func NodeJS(t testing.TB, s *stack.Stack) string {
	t.Helper()
	p := nodeProject{toolchain: filepath.Join(tools.Toolchain(t, "nodejs"), "node_modules")}
	attach(t, s, "nodejs")
	return p.tsc()
}

type nodeProject struct{ dir, toolchain string }

func newNodeProject(dir string) (nodeProject, error) {
	toolchain, err := tools.ToolchainPath("nodejs")
	if err != nil {
		return nodeProject{}, err
	}
	p := nodeProject{dir: dir, toolchain: filepath.Join(toolchain, "node_modules")}
	return p, os.Symlink(p.toolchain, filepath.Join(dir, "..", "node_modules"))
}

func (p nodeProject) tsc() string { return filepath.Join(p.toolchain, ".bin", "tsc") }

func (nodeProject) generate(pkg *schema.Package, request *rpc.GeneratePackageRequest, loader schema.ReferenceLoader) (map[string][]byte, error) {
	return nodejs.GeneratePackage("pulumi-language-nodejs", pkg, request.GetExtraFiles(), request.GetLocalDependencies(), request.GetLocal(), loader)
}

type packageJSON struct {
	Name   string
	Pulumi *plugin.PulumiPluginJSON
}

func readPackageJSON(dir string) (manifest packageJSON, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err != nil {
		return manifest, err
	}
	err = json.Unmarshal(text, &manifest)
	return manifest, err
}

// link does what npm does for a `file:` dependency: it links the folder, and compiles it as its postinstall script would.
func (p nodeProject) link(sdk string) error {
	sdk = filepath.Join(p.dir, sdk)
	manifest, err := readPackageJSON(sdk)
	if err != nil {
		return err
	}
	link := filepath.Join(p.dir, "node_modules", manifest.Name)
	if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
		return err
	}
	if err := os.Symlink(sdk, link); err != nil && !os.IsExist(err) {
		return err
	}
	if _, err := run(sdk, p.tsc(), "--types", "node"); err != nil {
		return err
	}
	_, err = run(sdk, "cp", "package.json", "bin")
	return err
}

func (nodeProject) install() error { return nil }

func (p nodeProject) plugins() (plugins []*plugin.PulumiPluginJSON, err error) {
	sdks, err := filepath.Glob(filepath.Join(p.dir, "node_modules", "@*", "*"))
	for _, sdk := range sdks {
		manifest, err := readPackageJSON(sdk)
		if err != nil {
			return nil, err
		}
		if manifest.Pulumi != nil {
			plugins = append(plugins, manifest.Pulumi)
		}
	}
	return plugins, err
}

func (p nodeProject) program(ctx context.Context, request *rpc.RunRequest, engine string) (*exec.Cmd, error) {
	args := []string{
		filepath.Join(p.toolchain, "@pulumi", "pulumi", "cmd", "run"),
		"--monitor", request.GetMonitorAddress(), "--engine", engine,
		"--organization", request.GetOrganization(), "--project", request.GetProject(), "--stack", request.GetStack(),
		"--root-directory", request.GetInfo().GetRootDirectory(), "--pwd", request.GetPwd(),
		"--parallel", fmt.Sprint(request.GetParallel()),
	}
	if request.GetDryRun() {
		args = append(args, "--dry-run")
	}
	cmd := exec.CommandContext(ctx, "node", append(args, request.GetInfo().GetEntryPoint())...)
	cmd.Env = []string{"PULUMI_NODEJS_TYPESCRIPT=true", "PULUMI_NODEJS_TRANSPILE_ONLY=true"}
	return cmd, nil
}
