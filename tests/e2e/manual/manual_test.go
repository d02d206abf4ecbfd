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

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// No container runs, so nothing would answer cert-manager's webhook.
var shared = &e2e.Shared{Options: cluster.Options{NoWebhooks: true}}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

func TestGettingStarted(t *testing.T) {
	steps := stepsOnLoopback(t, "getting-started.md")
	require.NoError(t, newReader(t).follow(steps))
}

func TestTheReadmesProgramPreviewsWithoutACluster(t *testing.T) {
	steps := stepsOnLoopback(t, "../README.md")
	r := newReader(t)
	r.stack.Kubeconfig("")
	r.program["name"] = "hello"
	require.NoError(t, r.follow(append(steps,
		step{command: "cp -r ~/helmchain/examples/demo/charts/hello . && pulumi stack init dev"},
		step{command: "pulumi preview", shown: []string{"warning: previewing offline...", "helmchain:index:Release (hello):", "+ Certificate default/hello"}})))
}

// stepsOnLoopback returns the steps of a page that installs cert-manager, with a repository of the test's own.
func stepsOnLoopback(t *testing.T, page string) []step {
	t.Helper()
	steps := stepsOf(strings.ReplaceAll(readPage(t, page), "https://charts.jetstack.io", certManagerRepository(t)))
	require.NotEmpty(t, steps)
	for _, s := range steps {
		require.NotRegexp(t, `(https|oci)://`, s.program+s.command, "the test must reach only loopback")
	}
	return steps
}

// certManagerRepository serves the public chart on loopback, and returns the address.
func certManagerRepository(t *testing.T) string {
	t.Helper()
	const file = "cert-manager-v1.21.1.tgz"
	archive, err := os.ReadFile(filepath.Join(tools.Charts(t), file))
	require.NoError(t, err)
	repository := chartserver.NewRepository(t, chartserver.Options{})
	repository.Put(file, archive)
	repository.Put("index.yaml", []byte("apiVersion: v1\nentries:\n  cert-manager: [{name: cert-manager, version: v1.21.1, urls: ["+file+"]}]\n"))
	return repository.URL
}

// claimSurvives names the tasks that promise more about the volume claim than their output shows.
var claimSurvives = map[string]bool{
	"Allow a loss of data": false, "Reinstall": false, "Move an object": true, "Protect data": true, "Rename a Chart": true,
}

// A field is a value that an object in the cluster has.
type field struct{ kind, name, path, value string }

var scaledUp = field{"Deployment", "web", ".spec.replicas", "3"}

// awaited is what a task says has happened before its last program, and promised what it says holds in the end.
var (
	awaited  = map[string]field{"Run under an autoscaler or Flagger": scaledUp}
	promised = map[string]field{
		"Run under an autoscaler or Flagger": scaledUp,
		"Grow a volume":                      {"PersistentVolumeClaim", "data-queue-0", ".spec.resources.requests.storage", "2Gi"},
	}
)

func TestTasks(t *testing.T) {
	t.Parallel()
	sections := sectionsOf(readPage(t, "tasks.md"))
	start, tasks := sections[0], sections[1:]
	for _, title := range slices.Concat(slices.Collect(maps.Keys(claimSurvives)), slices.Collect(maps.Keys(promised))) {
		require.True(t, slices.ContainsFunc(tasks, func(task section) bool { return task.title == title }), title)
	}
	for _, task := range tasks {
		t.Run(task.title, func(t *testing.T) {
			last := task.lastProgram()
			require.GreaterOrEqual(t, last, 0, "it has no program")
			require.True(t, slices.ContainsFunc(task.steps, func(s step) bool { return len(s.shown) > 0 }), "it shows no output")

			r := newReader(t)
			require.NoError(t, r.follow(start.steps))
			claim := r.kube.Get("PersistentVolumeClaim", "uploads").GetUID()
			require.NoError(t, r.follow(task.steps[:last]))
			if f, ok := awaited[task.title]; ok {
				r.kube.WaitFor(f.kind, f.name, cluster.Has(f.path, f.value))
			}
			require.NoError(t, r.follow(task.steps[last:]))
			if f, ok := promised[task.title]; ok {
				assert.Equal(t, f.value, cluster.Field(r.kube.Get(f.kind, f.name), f.path))
			}
			if survives, ok := claimSurvives[task.title]; ok {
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

	const resources = "helmchain:index:Release (b):\ntwo\nhelmchain:index:Release (a):\none\n"
	assert.NoError(t, step{shown: []string{"helmchain:index:Release (a):", "one", "helmchain:index:Release (b):", "two"}}.check(resources, nil))
	assert.Error(t, step{shown: []string{"helmchain:index:Release (a):", "two"}}.check(resources, nil), "a line from before the heading")
}
