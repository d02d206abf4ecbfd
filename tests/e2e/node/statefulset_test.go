package node

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const readyWithFile = ", readinessProbe: {exec: {command: [ls, /tmp/ready]}, periodSeconds: 1, failureThreshold: 1}"

// setOfOne has more fields of its pod's container, and of the pod.
func setOfOne(name, container, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {terminationGracePeriodSeconds: 2, containers: [{name: main, %s}], %s}}}}`, name, container, pod)
}

func TestAFixReplacesThePodsThatABadRolloutLeftStuck(t *testing.T) {
	k, s := node.New(t)
	serving := node.Shell("touch /tmp/ready; "+node.Idle) + readyWithFile
	faults := map[string]struct{ container, pod, path, shows string }{
		"image":    {"image: " + node.MissingImage, "", ".status.containerStatuses[0].state.waiting.reason", "Image"},
		"crash":    {node.Shell("exit 1") + readyWithFile, "", ".status.containerStatuses[0].lastState.terminated.reason", "Error"},
		"probe":    {node.Shell(node.Idle) + readyWithFile, "", ".status.phase", "Running"},
		"no-node":  {serving, "nodeSelector: {pool: none}", ".status.conditions[0].reason", "Unschedulable"},
		"no-files": {serving + ", envFrom: [{configMapRef: {name: none}}]", "", ".status.containerStatuses[0].state.waiting.reason", "ConfigError"},
	}
	var good, bad []string
	for name, fault := range faults {
		good = append(good, setOfOne(name, serving, ""))
		bad = append(bad, setOfOne(name, fault.container, fault.pod))
	}
	s.Templates("app", good...)
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Up("--skip-preview")

	s.Templates("app", bad...)
	s.Config("helmchain:skipChecks", `["references"]`)
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1"))
	s.Fails("up", "--skip-preview")
	for name, fault := range faults {
		k.Eventually(name+" is stuck", func() bool {
			pod := k.Get("Pod", name+"-0")
			return isUpdated(k, name, pod) && strings.Contains(cluster.Field(pod, fault.path), fault.shows)
		})
	}

	s.Templates("app", good...)
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60"))
	output := s.Up("--skip-preview")
	for name := range faults {
		assert.Contains(t, output, "replacing Pod "+k.Namespace+"/"+name+"-0")
	}
}

func isUpdated(k *cluster.Kube, name string, pod *unstructured.Unstructured) bool {
	status := func(field string) string { return cluster.Field(k.Get("StatefulSet", name), ".status."+field) }
	if pod == nil || status("updateRevision") == status("currentRevision") {
		return false
	}
	return pod.GetLabels()["controller-revision-hash"] == status("updateRevision")
}

// The install fails, so nothing but the pod's own status speaks for it.
func TestAPodThatHasServedIsLeftToRecover(t *testing.T) {
	k, s := node.New(t)
	database := node.Shell("touch /tmp/ready; await fail; rm /tmp/ready; "+node.Idle) + readyWithFile
	s.Templates("app", setOfOne("db", database+", env: [{name: VERSION, value: {{ .Values.version }} }]", ""),
		node.Job("check", "{helm.sh/hook: post-install}", "exit 1"))
	s.Resources(stack.Chart("app", "chart: ./app, values: {version: one}"))
	s.Fails("up", "--skip-preview")
	served := k.Get("Pod", "db-0").GetUID()
	node.Note(k, "fail")
	k.Eventually("it is not ready", func() bool { return cluster.Field(k.Get("StatefulSet", "db"), ".status.availableReplicas") == "0" })

	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3, values: {version: two}"))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "so it was left alone. If it is not, run: kubectl delete pod -n "+k.Namespace+" db-0")
	pod := k.Get("Pod", "db-0")
	assert.Equal(t, served, pod.GetUID())
	assert.False(t, cluster.Terminating(pod))
}

// setOfTwo has more fields of its spec. Its pods become ready unless the value `healthy` is false.
func setOfTwo(name, spec string) string {
	container := node.Shell("$HEALTHY && touch /tmp/ready; "+node.Idle) + readyWithFile + `, env: [{name: HEALTHY, value: "{{ .Values.healthy }}"}]`
	return strings.Replace(setOfOne(name, container, ""), "spec: {", "spec: {replicas: 2, "+spec+", ", 1)
}

func TestSetsOfEachPolicyGetOutOfABadInstallAndABadUpgrade(t *testing.T) {
	k, s := node.New(t)
	s.Templates("app", setOfTwo("ordered", "podManagementPolicy: OrderedReady"), setOfTwo("parallel", "podManagementPolicy: Parallel"),
		setOfTwo("staged", "updateStrategy: {rollingUpdate: {partition: {{ .Values.partition }} }}"))
	program := func(properties string) { s.Resources(stack.Chart("app", "chart: ./app, "+properties)) }
	program("timeout: 1, values: {healthy: false, partition: 0}")
	s.Fails("up", "--skip-preview")
	for _, pod := range []string{"ordered-0", "parallel-0", "parallel-1", "staged-0"} {
		k.Eventually(pod+" runs", func() bool { return cluster.Field(k.Get("Pod", pod), ".status.phase") == "Running" })
	}
	program("timeout: 60, values: {healthy: true, partition: 0}")
	s.Up("--skip-preview")

	// The rollback raises the partition again, above the pod that is stuck.
	program("timeout: 60, values: {healthy: true, partition: 2}")
	s.Up("--skip-preview")
	firstPods := func() (uids []types.UID) {
		for _, pod := range []string{"ordered-0", "parallel-0", "staged-0"} {
			uids = append(uids, k.Get("Pod", pod).GetUID())
		}
		return uids
	}
	serving := firstPods()
	program("timeout: 20, atomic: true, values: {healthy: false, partition: 1}")
	assert.Contains(t, s.Fails("up", "--skip-preview"), "rolled back to revision 3")
	assert.Equal(t, serving, firstPods())
}
