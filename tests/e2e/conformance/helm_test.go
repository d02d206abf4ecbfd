package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// helm is the Helm 3 CLI, unless tool is changed. It returns its errors, so that any goroutine may use it and one chart's fault ends no test.
type helm struct {
	ctx       context.Context
	workspace *stack.Workspace
	tool      tools.Tool
}

func newHelm(t *testing.T, kubeconfig string) helm {
	w, err := stack.NewWorkspace(t.TempDir(), stack.Options{Kubeconfig: kubeconfig, NoProvider: true})
	require.NoError(t, err)
	t.Cleanup(w.Close)
	// Each command is short, and would spend a third of its time collecting garbage.
	w.Env("GOGC", "800")
	return helm{t.Context(), w, tools.Helm3}
}

// run passes values, if there are any, as the last values file, and returns the standard output.
func (h helm) run(values map[string]any, args ...string) (string, error) {
	if values != nil {
		file, err := os.CreateTemp(h.workspace.Dir, "values-*.json")
		if err != nil {
			return "", err
		}
		defer file.Close()
		if err := json.NewEncoder(file).Encode(values); err != nil {
			return "", err
		}
		args = append(args, "--values", file.Name())
	}
	var stdout strings.Builder
	command, err := h.workspace.Launch(h.tool, &stdout, args...)
	if err != nil {
		return "", err
	}
	if stderr, err := command.Wait(h.ctx); err != nil {
		return "", fmt.Errorf("%w\n%s", err, stderr)
	}
	return stdout.String(), nil
}

// record runs a command that prints a release.
func (h helm) record(values map[string]any, args ...string) (r record, err error) {
	text, err := h.run(values, append(args, "--output", "json")...)
	if err == nil {
		err = json.Unmarshal([]byte(text), &r)
	}
	return r, err
}
