// Package lifecycle tests what happens to a release over its life: interruptions, locks, updates, drift and removal.
package lifecycle

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// own starts the name of an object with its release's name, so that one chart can serve several releases.
const own = "{{ .Release.Name }}-"

// healthy is a pod script for templates that must name one.
const healthy = "0s"

// Commands for when the preview is not the point, and one Chart's failure must not stop the others.
var (
	up      = []string{"up", "--skip-preview", "--continue-on-error", "--parallel", "32"}
	destroy = []string{"destroy", "--skip-preview", "--continue-on-error", "--parallel", "32"}
)

// templates is a chart's files, with all the manifests in one template.
func templates(manifests ...string) map[string]string {
	return map[string]string{"templates/all.yaml": e2e.Documents(manifests...)}
}

// hook is a Job named after its release and its event.
func hook(event, script string) string {
	return e2e.Job(own+event, "{helm.sh/hook: "+event+"}", script)
}

var annotated, when = e2e.Annotated, e2e.When

// history returns a release's records, oldest first, each as "revision status".
func history(k *cluster.Kube, release string) []string {
	var records []string
	for _, secret := range k.List("Secret", "owner=helm,name="+release) {
		records = append(records, secret.GetLabels()["version"]+" "+secret.GetLabels()["status"])
	}
	slices.SortFunc(records, func(a, b string) int { return revision(a) - revision(b) })
	return records
}

func revision(record string) int {
	number, _ := strconv.Atoi(strings.Fields(record)[0])
	return number
}

// status returns the status of a release's newest record, or "" if it has none.
func status(k *cluster.Kube, release string) string {
	records := history(k, release)
	if len(records) == 0 {
		return ""
	}
	return strings.Fields(records[len(records)-1])[1]
}

func field(k *cluster.Kube, kind, name, path string) string {
	return cluster.Field(k.Get(kind, name), path)
}

// uid returns the UID of an object that must exist.
func uid(t *testing.T, k *cluster.Kube, kind, name string) types.UID {
	t.Helper()
	object := k.Get(kind, name)
	require.NotNil(t, object, "%s %s should exist", kind, name)
	return object.GetUID()
}

// until waits for something that a running command should bring about, and fails at once if the command ends first.
func until(t *testing.T, k *cluster.Kube, run *stack.Running, what string, met func() bool) {
	t.Helper()
	k.Eventually(what, func() bool {
		exited := run.Command.Exited()
		if met() {
			return true
		}
		require.False(t, exited, "the command ended before %s:\n%s", what, run.Output())
		return false
	})
}

// untilStarted waits until a command has created hook Jobs.
func untilStarted(t *testing.T, k *cluster.Kube, run *stack.Running, jobs ...string) {
	t.Helper()
	for _, job := range jobs {
		until(t, k, run, job+" started", func() bool { return k.Get("Job", job) != nil })
	}
}

// writes returns what the CLIs have changed in k's namespace, in order, each as "verb resource/name".
// A write that made a new object has the verb "create", whatever its method.
func writes(k *cluster.Kube) []string { return writesIn(k.Namespace, k.Requests(cluster.AdminUser)) }

func writesIn(namespace string, requests []cluster.Request) []string {
	var changes []string
	for _, r := range requests {
		if !r.IsWrite() || r.Code >= 300 || r.Object.Namespace != namespace || strings.Contains(r.URI, "dryRun") {
			continue
		}
		if r.Code == 201 {
			r.Verb = "create"
		}
		changes = append(changes, r.Verb+" "+r.Object.Resource+"/"+r.Object.Name)
	}
	return changes
}

func count(items []string, wanted string) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item != wanted }))
}

// only keeps the items that are among wanted, in their order and as often as they occur.
func only(items []string, wanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !slices.Contains(wanted, item) })
}

// inOrder checks that each of the wanted writes happened once, and in that order.
func inOrder(t *testing.T, changes []string, wanted ...string) {
	t.Helper()
	require.Equal(t, wanted, only(changes, wanted...))
}
