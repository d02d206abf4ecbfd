package manual_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/langhost"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A reader has a clone in ~/helmchain, the Pulumi and Helm CLIs, a namespace and an empty folder.
type reader struct {
	t       *testing.T
	kube    *cluster.Kube
	stack   *stack.Stack
	program map[string]any
}

func newReader(t *testing.T) *reader {
	t.Helper()
	t.Parallel()
	k := shared.Kube(t)
	// The pages make a stack of their own, called dev.
	s := stack.New(t, k.Cluster, stack.Options{Name: "unused", Kubeconfig: stack.InNamespace(k.Kubeconfig(), k.Namespace)})

	home := t.TempDir()
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(checkout, filepath.Join(home, "helmchain")))
	for name, tool := range map[string]tools.Tool{"pulumi": tools.Pulumi, "helm": tools.Helm3} {
		program, err := tools.Path(tool)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(home, name)))
	}
	s.Env("HOME", home)
	s.Env("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.Env("PULUMI_SKIP_CONFIRMATIONS", "true")
	return &reader{t: t, kube: k, stack: s, program: map[string]any{}}
}

// follow takes the steps, up to the first whose result is not as shown.
func (r *reader) follow(steps []step) error {
	r.t.Helper()
	for _, s := range steps {
		switch s.language {
		case "yaml":
			r.save(s.program)
			continue
		case "python":
			r.savePython(s.program)
			continue
		}
		output, err := r.stack.StartProgram("sh", "-c", strings.ReplaceAll(s.command, "default/", r.kube.Namespace+"/")).Wait()
		if err := s.check(strings.ReplaceAll(output, r.kube.Namespace, "default"), err); err != nil {
			return err
		}
	}
	return nil
}

var aliased = regexp.MustCompile(`aliases: \[\{name: (\w+)\}\]`)

// save lays a listing over the program. The resources that it doesn't name stay, but for one whose name is an alias now.
func (r *reader) save(listing string) {
	r.t.Helper()
	var changed map[string]any
	require.NoError(r.t, yaml.UnmarshalStrict([]byte(listing), &changed))
	resources := map[string]any{}
	for _, program := range []map[string]any{r.program, changed} {
		declared, _ := program["resources"].(map[string]any)
		maps.Copy(resources, declared)
	}
	for _, alias := range aliased.FindAllStringSubmatch(listing, -1) {
		delete(resources, alias[1])
	}
	maps.Copy(r.program, changed)
	r.program["resources"] = resources
	text, err := yaml.Marshal(r.program)
	require.NoError(r.t, err)
	r.stack.Write("Pulumi.yaml", string(text))
}

// savePython makes the project a Python program, under Pulumi's own language host.
func (r *reader) savePython(listing string) {
	r.t.Helper()
	require.NoError(r.t, r.stack.InstallPlugin("language", "python", "1.0.0", tools.PythonHost(r.t)))
	checkout, err := tools.Checkout()
	require.NoError(r.t, err)
	// pip builds in the folder that it is given.
	sdk := filepath.Join(r.t.TempDir(), "sdk")
	require.NoError(r.t, os.CopyFS(sdk, os.DirFS(filepath.Join(checkout, "sdk", "python"))))
	langhost.Virtualenv(r.t, filepath.Join(r.stack.Dir, ".venv"), sdk)
	r.stack.Write("Pulumi.yaml", fmt.Sprintf("name: %s\nruntime: {name: python, options: {virtualenv: .venv}}\n", r.program["name"]))
	r.stack.Write("__main__.py", listing)
}
