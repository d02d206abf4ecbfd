package moving

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/langhost"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const backupCRD = "backups.demo.example.com"

// setupHook is added to the copy of the web chart, since none of the demo's charts has a hook.
const setupHook = `apiVersion: batch/v1
kind: Job
metadata: {name: setup, annotations: {helm.sh/hook: pre-install}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: setup, image: "setup:1"}]}}}`

// The examples share their CRD and their namespaces' names, so a cluster serves one of them at a time.
var withoutExample = func() chan *e2e.Shared {
	idle := make(chan *e2e.Shared, 2)
	idle <- shared
	idle <- second
	return idle
}()

// example is a copy of a project in examples/moving-in, with a cluster to deploy it to.
type example struct {
	*stack.Stack
	t          *testing.T
	k          *cluster.Kube
	namespaces []string
}

func newExample(t *testing.T, project string, namespaces ...string) *example {
	t.Helper()
	t.Parallel()
	tools.Optional(t, "python3")
	borrowed := <-withoutExample
	t.Cleanup(func() { withoutExample <- borrowed })
	k := borrowed.Kube(t)
	require.Nil(t, k.Get("CustomResourceDefinition", backupCRD), "an earlier test failed and left its CRD")
	e := &example{Stack: stack.New(t, k.Cluster, stack.Options{Peer: true}), t: t, k: k, namespaces: namespaces}
	t.Cleanup(e.removeNamespaces)

	checkout, err := tools.Checkout()
	require.NoError(t, err)
	for _, dir := range []string{"examples/demo/charts", "examples/moving-in", "sdk/python"} {
		e.copyFrom(checkout, dir)
	}
	e.Write("examples/demo/charts/web/templates/setup.yaml", setupHook)
	e.Dir = filepath.Join(e.Dir, "examples", "moving-in", project)
	langhost.Python(t, e.Stack)
	e.Must("install")
	return e
}

// copyFrom leaves out what git ignores, such as the virtualenv of an example that was run by hand.
func (e *example) copyFrom(checkout, dir string) {
	files, err := tools.Git("ls-files", "--cached", "--others", "--exclude-standard", dir)
	require.NoError(e.t, err)
	for _, file := range strings.Fields(string(files)) {
		text, err := os.ReadFile(filepath.Join(checkout, file))
		require.NoError(e.t, err)
		e.Write(file, string(text))
	}
}

// newStack also selects it.
func (e *example) newStack(name string) {
	e.Must("stack", "init", name, "--secrets-provider", "hashivault://test")
}

// edit replaces each match of a pattern in a file, and returns a function that undoes it.
func (e *example) edit(file, pattern, replacement string) (undo func()) {
	e.t.Helper()
	text, err := os.ReadFile(filepath.Join(e.Dir, file))
	require.NoError(e.t, err)
	require.Regexp(e.t, pattern, string(text))
	e.Write(file, regexp.MustCompile(pattern).ReplaceAllString(string(text), replacement))
	return func() { e.Write(file, string(text)) }
}

// objects describes what the charts have made, by "namespace/Kind/name": the UID, and the spec or the data.
// A hook that ran again would show as another Job.
type objects map[string]string

func (e *example) objects() objects {
	e.t.Helper()
	found := objects{}
	add := func(k *cluster.Kube, kind, selector string) {
		for _, o := range k.List(kind, selector) {
			// Other tests have CRDs in the cluster too.
			if o.GetNamespace() == "" && o.GetName() != backupCRD {
				continue
			}
			content, err := json.Marshal([]any{o.GetUID(), o.GetDeletionTimestamp(), o.Object["spec"], o.Object["data"]})
			require.NoError(e.t, err)
			found[fmt.Sprintf("%s/%s/%s", o.GetNamespace(), o.GetKind(), o.GetName())] = string(content)
		}
	}
	add(e.k, "CustomResourceDefinition", "")
	kinds := []string{"Deployment", "Pod", "Job", "Secret", "PersistentVolumeClaim"}
	if len(found) > 0 {
		kinds = append(kinds, backupCRD)
	}
	for _, namespace := range e.namespaces {
		for _, kind := range kinds {
			add(e.k.In(namespace), kind, "owner!=helm")
		}
	}
	return found
}

// disturbed names the objects that have come, gone or changed since earlier, but for pods, whose names are random.
func (o objects) disturbed(earlier objects) (names []string) {
	either := maps.Clone(earlier)
	maps.Copy(either, o)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if o[name] != earlier[name] && !strings.Contains(name, "/Pod/") {
			names = append(names, name)
		}
	}
	return names
}

// deployed returns the objects once it has seen that these and the backup charts' are among them.
func (e *example) deployed(names ...string) objects {
	e.t.Helper()
	found := e.objects()
	names = append(names, "/CustomResourceDefinition/"+backupCRD, "backups/Backup/nightly", "backups/Deployment/backup-operator")
	require.Subset(e.t, slices.Collect(maps.Keys(found)), names)
	return found
}

// assertNothingIsLeft allows for a hook's Job, which Helm leaves too.
func (e *example) assertNothingIsLeft() {
	e.t.Helper()
	left := slices.DeleteFunc(e.objects().disturbed(objects{}), func(name string) bool { return strings.HasSuffix(name, "/Job/setup") })
	assert.Empty(e.t, left)
	for _, namespace := range e.namespaces {
		assert.Empty(e.t, e.k.In(namespace).List("Secret", "owner=helm"), namespace)
	}
}

func (e *example) removeNamespaces() {
	for _, namespace := range e.namespaces {
		if e.k.Get("Namespace", namespace) != nil {
			e.k.Delete("Namespace", namespace)
		}
	}
	for _, namespace := range e.namespaces {
		e.k.WaitFor("Namespace", namespace, cluster.Gone)
	}
}
