package ready_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// build makes an object at its second generation.
func build(t *testing.T, apiVersion, kind, spec, status string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	text := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a, namespace: ns, generation: 2}, spec: {%s}, status: {%s}}", apiVersion, kind, spec, status)
	require.NoError(t, yaml.Unmarshal([]byte("# YAML, not JSON\n"+text), &u.Object))
	return u
}

func verdict(check ready.Check, u *unstructured.Unstructured) string {
	if check == nil {
		return "not awaited"
	}
	switch status := check(u); {
	case status.Warning != "":
		return fmt.Sprintf("done %t, and %.30s", status.Done, status.Warning)
	case status.Done:
		return "ready"
	case status.Failed:
		return "failed: " + status.Reason
	default:
		return status.Reason
	}
}

func judge(t *testing.T, policy ready.Policy, u *unstructured.Unstructured) string {
	return verdict(policy.For(t.Context(), nil, object.KeyOf(u)), u)
}

func TestWorkloadsAreReadyByHelmsRules(t *testing.T) {
	t.Parallel()
	const (
		rolling   = "replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 30%, maxSurge: 1}}"
		daemons   = "updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}"
		stateful  = "replicas: 3, updateStrategy: {type: RollingUpdate}"
		partition = "replicas: 3, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}"
	)
	for _, c := range []struct{ kind, spec, status, want string }{
		{"Deployment", rolling, "replicas: 4, updatedReplicas: 4, readyReplicas: 3", "ready"},
		{"Deployment", rolling, "replicas: 4, updatedReplicas: 4, readyReplicas: 2", "2 of 4 new pods are ready"},
		{"Deployment", rolling, "replicas: 5, updatedReplicas: 1, readyReplicas: 4", "0 of 4 new pods are ready"},
		{"Deployment", "replicas: 4, strategy: {type: Recreate}", "replicas: 4, updatedReplicas: 4, readyReplicas: 3", "3 of 4 new pods are ready"},
		{"Deployment", "replicas: 0", "", "ready"},
		{"Deployment", rolling + ", paused: true", "", "ready"},
		{"Deployment", rolling, "conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]", "done false, and is past its progress deadline;"},
		{"Deployment", "replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 1}}", "", "done true, and counts as ready with no new po"},
		{"DaemonSet", daemons, "desiredNumberScheduled: 1, updatedNumberScheduled: 1", "done true, and counts as ready with no new po"},
		{"Deployment", rolling, `conditions: [{type: ReplicaFailure, status: "True", message: over quota}]`, "over quota"},
		{"DaemonSet", daemons, "desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberReady: 2", "ready"},
		{"DaemonSet", daemons, "desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberReady: 1", "1 of 3 pods are ready"},
		{"DaemonSet", daemons, "desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberReady: 3", "2 of 3 pods are updated"},
		{"DaemonSet", "updateStrategy: {type: OnDelete}", "desiredNumberScheduled: 3", "ready"},
		{"StatefulSet", stateful, "readyReplicas: 3, updatedReplicas: 3, currentRevision: b, updateRevision: b", "ready"},
		{"StatefulSet", stateful, "readyReplicas: 2, updatedReplicas: 3", "2 of 3 pods are ready"},
		{"StatefulSet", stateful, "readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b", "1 of 3 pods are updated"},
		{"StatefulSet", partition, "readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b", "ready"},
		{"StatefulSet", partition, "readyReplicas: 3", "0 of 1 pods are updated"},
		{"StatefulSet", "replicas: 3, updateStrategy: {type: OnDelete}", "", "ready"},
		{"ReplicaSet", "replicas: 2", "readyReplicas: 2", "ready"},
		{"ReplicaSet", "replicas: 2", "readyReplicas: 1", "1 of 2 pods are ready"},
	} {
		assert.Equal(t, c.want, judge(t, ready.Policy{}, build(t, "apps/v1", c.kind, c.spec, "observedGeneration: 2, "+c.status)), c)
		assert.Equal(t, "its controller has not seen the change yet", judge(t, ready.Policy{}, build(t, "apps/v1", c.kind, c.spec, "observedGeneration: 1, "+c.status)), c)
	}
}

func TestOtherKindsAreReadyByGroupAndKind(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ apiVersion, kind, spec, status, want string }{
		{"v1", "Pod", "", `conditions: [{type: Ready, status: "True"}]`, "ready"},
		{"v1", "Pod", "", "phase: Succeeded", "ready"},
		{"v1", "Pod", "", "phase: Running", "it has no Ready condition"},
		{"v1", "Pod", "", "phase: Failed", "failed: it failed"},
		{"v1", "Service", "type: ClusterIP", "", "ready"},
		{"v1", "Service", "type: LoadBalancer", "", "its load balancer has no address"},
		{"v1", "Service", "type: LoadBalancer", "loadBalancer: {ingress: [{hostname: lb.example.com}]}", "ready"},
		{"v1", "Service", "type: LoadBalancer, externalIPs: [192.0.2.1]", "", "ready"},
		{"serving.knative.dev/v1", "Service", "type: LoadBalancer", "", "not awaited"},
		{"batch/v1", "Job", "", "active: 1", "not awaited"},
	} {
		assert.Equal(t, c.want, judge(t, ready.Policy{}, build(t, c.apiVersion, c.kind, c.spec, c.status)), c)
	}
}

func TestAwaitedJobMustComplete(t *testing.T) {
	t.Parallel()
	for status, want := range map[string]string{
		"active: 1, failed: 1":                                          "it has not finished",
		`conditions: [{type: Complete, status: "True"}]`:                "ready",
		`conditions: [{type: Failed, status: "True", reason: Backoff}]`: "failed: it failed: Backoff",
	} {
		assert.Equal(t, want, judge(t, ready.Policy{WaitForJobs: true}, build(t, "batch/v1", "Job", "", status)))
	}
}

func TestWebhookWorkloadNeedsAPodWhateverItTolerates(t *testing.T) {
	t.Parallel()
	const spec, status = "replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 1}}", "observedGeneration: 2, replicas: 1, updatedReplicas: 1"
	starting := build(t, "apps/v1", "Deployment", spec, status)
	assert.Equal(t, "done true, and counts as ready with no new po", judge(t, ready.Policy{}, starting))
	assert.Equal(t, "no pod is ready", verdict(ready.Serving, starting))
	assert.Equal(t, "ready", verdict(ready.Serving, build(t, "apps/v1", "Deployment", spec, status+", readyReplicas: 1")))
	assert.Equal(t, "ready", verdict(ready.Serving, build(t, "apps/v1", "Deployment", "replicas: 0", "observedGeneration: 2")))
}

func TestGoneNamesFinalizersAndIgnoresASuccessor(t *testing.T) {
	t.Parallel()
	u := build(t, "v1", "Secret", "", "")
	u.SetUID("old")
	u.SetFinalizers([]string{"example.com/a", "example.com/b"})
	gone := ready.Gone(object.KeyOf(u), "v1", "old", time.Now).Check
	assert.Equal(t, "it is held by the finalizer example.com/a and example.com/b", verdict(gone, u))
	u.SetUID("new")
	assert.True(t, gone(u).Done)
}
