package langhost

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// Go serves the runtime `go` to a stack's commands. The project's go.mod and go.sum must already list all but its local
// SDKs, as those of examples/go do.
func Go(t testing.TB, s *stack.Stack) {
	t.Helper()
	attach(t, s, "go")
}

type goProject struct{ dir, binary string }

func (goProject) generate(pkg *schema.Package, request *rpc.GeneratePackageRequest, _ schema.ReferenceLoader) (map[string][]byte, error) {
	return gogen.GeneratePackage("pulumi-language-go", pkg, request.GetLocalDependencies())
}

type goMod struct {
	Module  struct{ Path string }
	Replace []struct{ New struct{ Path string } }
}

func readGoMod(dir string) (mod goMod, err error) {
	text, err := run(dir, "go", "mod", "edit", "-json")
	if err != nil {
		return mod, err
	}
	err = json.Unmarshal([]byte(text), &mod)
	return mod, err
}

var majorSuffix = regexp.MustCompile(`/(v\d+)$`)

func (p goProject) link(sdk string) error {
	mod, err := readGoMod(filepath.Join(p.dir, sdk))
	if err != nil {
		return err
	}
	module := mod.Module.Path
	major := "v0"
	if match := majorSuffix.FindStringSubmatch(module); match != nil {
		major = match[1]
	}
	_, err = run(p.dir, "go", "mod", "edit", "-replace", module+"=./"+sdk, "-require", module+"@"+major+".0.0")
	return err
}

func (goProject) install() error { return nil }

// plugins leaves out SDKs from the module cache, whose resources name their plugin's version themselves.
func (p goProject) plugins() (plugins []*plugin.PulumiPluginJSON, err error) {
	mod, err := readGoMod(p.dir)
	for _, replace := range mod.Replace {
		dir := replace.New.Path
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(p.dir, dir)
		}
		found, err := pluginsIn(dir, "*")
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, found...)
	}
	return plugins, err
}

func (p goProject) program(ctx context.Context, request *rpc.RunRequest, engine string) (*exec.Cmd, error) {
	// Without symbols and DWARF, linking takes half the time.
	if _, err := run(p.dir, "go", "build", "-buildvcs=false", "-ldflags", "-s -w", "-o", p.binary); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, p.binary)
	cmd.Env = []string{
		"PULUMI_MONITOR=" + request.GetMonitorAddress(), "PULUMI_ENGINE=" + engine,
		"PULUMI_ORGANIZATION=" + request.GetOrganization(), "PULUMI_PROJECT=" + request.GetProject(), "PULUMI_STACK=" + request.GetStack(),
		fmt.Sprint("PULUMI_DRY_RUN=", request.GetDryRun()),
	}
	return cmd, nil
}
