// Package manual_test follows the guides in docs/ as a reader would, and holds their output to what the commands print.
package manual_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

func TestGettingStarted(t *testing.T) {
	steps := stepsOf(readPage(t, "getting-started.md"))
	require.NotEmpty(t, steps)
	require.NoError(t, newReader(t).follow(steps))
}

// claimSurvives names the tasks that promise more about the volume claim than their output shows.
var claimSurvives = map[string]bool{"Delete data on purpose": false, "Reinstall": false, "Move an object": true, "Protect data": true}

func TestTasks(t *testing.T) {
	t.Parallel()
	sections := sectionsOf(readPage(t, "tasks.md"))
	start, tasks := sections[0], sections[1:]
	for title := range claimSurvives {
		require.True(t, slices.ContainsFunc(tasks, func(task section) bool { return task.title == title }), title)
	}
	for _, task := range tasks {
		t.Run(task.title, func(t *testing.T) {
			require.True(t, slices.ContainsFunc(task.steps, func(s step) bool { return s.program != "" }), "it has no program")
			require.True(t, slices.ContainsFunc(task.steps, func(s step) bool { return len(s.shown) > 0 }), "it shows no output")

			r := newReader(t)
			require.NoError(t, r.follow(start.steps))
			claim := r.kube.Get("PersistentVolumeClaim", "uploads").GetUID()
			require.NoError(t, r.follow(task.steps))
			if survives, promised := claimSurvives[task.title]; promised {
				assert.Equal(t, survives, string(claim) == cluster.Field(r.kube.Get("PersistentVolumeClaim", "uploads"), ".metadata.uid"))
			}
		})
	}
}

func TestPageThatNoLongerTellsTheTruthFails(t *testing.T) {
	// The program gets another image than the output shows.
	sections := sectionsOf(strings.Replace(readPage(t, "tasks.md"), `"nginx:1.28"`, `"nginx:1.29"`, 1))
	r := newReader(t)
	require.NoError(t, r.follow(sections[0].steps))
	require.ErrorContains(t, r.follow(sections[1].steps), `didn't print "image: nginx:1.27 => 1.28`)
}

func TestShownLinesMustBeWholeAndInOrder(t *testing.T) {
	const output = "one  two\nerror: three\n"
	failed := errors.New("exit status 1")
	assert.NoError(t, step{shown: []string{"one two", "error: ..."}}.check(output, failed))
	assert.Error(t, step{shown: []string{"one", "error: three"}}.check(output, failed), "a part of a line")
	assert.Error(t, step{shown: []string{"error: three", "one two"}}.check(output, failed), "another order")
	assert.Error(t, step{shown: []string{"one two"}}.check(output, failed), "a failure that is not shown")
	assert.Error(t, step{shown: []string{"error: three"}}.check(output, nil), "an error that is only shown")
}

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
		if s.program != "" {
			r.save(s.program)
			continue
		}
		output, err := r.stack.StartProgram("sh", "-c", strings.ReplaceAll(s.command, "default/", r.kube.Namespace+"/")).Wait()
		if err := s.check(strings.ReplaceAll(output, r.kube.Namespace, "default"), err); err != nil {
			return err
		}
	}
	return nil
}

// save lays a listing over the program. The resources that it doesn't name stay.
func (r *reader) save(listing string) {
	r.t.Helper()
	var changed map[string]any
	require.NoError(r.t, yaml.UnmarshalStrict([]byte(listing), &changed))
	resources := map[string]any{}
	for _, program := range []map[string]any{r.program, changed} {
		declared, _ := program["resources"].(map[string]any)
		maps.Copy(resources, declared)
	}
	maps.Copy(r.program, changed)
	r.program["resources"] = resources
	text, err := yaml.Marshal(r.program)
	require.NoError(r.t, err)
	r.stack.Write("Pulumi.yaml", string(text))
}
