// Package data tests that nothing is deleted unless it is the resource's own and the user asked for it to go.
package data

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared, alone = &e2e.Shared{}, &e2e.Shared{Options: cluster.Options{Nodes: 1}}

func TestMain(m *testing.M) { e2e.Main(m, shared, alone) }

const (
	own   = "{{ .Release.Name }}-"
	claim = "PersistentVolumeClaim"
	crd   = "CustomResourceDefinition"
)

// Commands for when the preview is not the point, and one Chart's failure must not stop the others.
var (
	up      = []string{"up", "--skip-preview", "--continue-on-error"}
	destroy = []string{"destroy", "--skip-preview", "--continue-on-error"}
)

// start gives a test a stack whose default namespace is the test's own.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	k, s := shared.New(t)
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	return k, s
}

// slowDown makes each of the stack's later requests take that much longer.
func slowDown(t *testing.T, k *cluster.Kube, s *stack.Stack, latency time.Duration) {
	proxy := faultproxy.New(t, k.Cluster)
	proxy.Intercept(func(faultproxy.Request) faultproxy.Fault {
		time.Sleep(latency)
		return faultproxy.None
	})
	s.Kubeconfig(stack.InNamespace(proxy.Kubeconfig, k.Namespace))
}

// pin notes objects, given as "Kind/name". The result checks that they are still those very objects.
func pin(t *testing.T, k *cluster.Kube, objects ...string) (survive func()) {
	t.Helper()
	uids := func() map[string]string {
		found := map[string]string{}
		for _, o := range objects {
			kind, name, _ := strings.Cut(o, "/")
			if live := k.Get(kind, name); live != nil && !cluster.Terminating(live) {
				found[o] = string(live.GetUID())
			}
		}
		return found
	}
	before := uids()
	require.Len(t, before, len(objects), "only %v exist", before)
	return func() {
		t.Helper()
		assert.Equal(t, before, uids())
	}
}

// losses returns the warnings of data loss in a command's output, each from the verb on.
func losses(output string) (found []string) {
	for _, match := range regexp.MustCompile(`(?m)^\s*warning: data loss: .*? deletes ([^;\n]*?)(?:, since .*)?$`).FindAllStringSubmatch(output, -1) {
		found = append(found, match[1])
	}
	return found
}

// named is an object of the test's namespace as messages have it.
func named(k *cluster.Kube, kind, name string) string { return kind + " " + k.Namespace + "/" + name }

// permission is an object of the test's namespace as allowDataLoss has it.
func permission(k *cluster.Kube, kind, name string) string {
	return k.Namespace + "/" + kind + "/" + name
}

// writes counts a user's writes, but for those to the lock and the records of some releases.
func writes(k *cluster.Kube, user string, except ...string) int {
	return len(slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool {
		return !r.IsWrite() || slices.ContainsFunc(except, func(release string) bool { return strings.Contains(r.Object.Name, "."+release) })
	}))
}

func hooked(manifest, events string, more ...string) string {
	return e2e.Annotated(manifest, strings.Join(append([]string{`helm.sh/hook: "` + events + `"`}, more...), ", "))
}

func hookJob(name, events, script string) string {
	return e2e.Job(name, `{helm.sh/hook: "`+events+`"}`, script)
}

func secret(name, data string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata:\n  name: " + name + "\nstringData: " + data + "\n"
}

func namespace(name string) string {
	return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name + "\n"
}

// created counts how often the CLIs have created a Job.
func created(k *cluster.Kube, job string) (count int) {
	for _, r := range k.Requests(cluster.AdminUser) {
		if r.Code == 201 && r.Object.Resource == "jobs" && r.Object.Namespace == k.Namespace && r.Object.Name == job {
			count++
		}
	}
	return count
}
