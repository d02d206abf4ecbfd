package chain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAWorkloadThatWasReadyMustStillBeWhenTheLastOneIs(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("app", e2e.Deployment("flaky", ""), e2e.Deployment("slow", "held"))
	s.Resources(stack.Chart("app", "chart: ./app"))

	up := s.Start("up", "--skip-preview")
	up.WaitFor("waiting for Deployment " + k.Namespace + "/slow (")
	k.Patch("Deployment", "flaky", "kubectl", "spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {metadata: {annotations: {"+cluster.PodAnnotation+": crash-loop}}}}")
	k.WaitFor("Deployment", "flaky", cluster.Has(".status.unavailableReplicas", "1"))
	k.Release(k.Namespace, "slow")
	up.WaitFor("waiting for Deployment " + k.Namespace + "/flaky (0 of 1 new pods are ready): pod flaky-")
	up.WaitFor("in CrashLoopBackOff, after it exited with code 1")
	assert.Equal(t, []string{"1 pending-install"}, stack.History(k, "app"))
	k.Release(k.Namespace, "flaky")
	_, summary, _ := strings.Cut(up.Succeeds(), "Diagnostics:")
	assert.Equal(t, 1, strings.Count(summary, "/flaky is not ready yet: pod flaky-"), summary)
}

func TestAProxyThatBuffersWatchesHoldsUpNoWait(t *testing.T) {
	k, s := shared.New(t)
	proxy := faultproxy.New(t, k.Cluster)
	proxy.BufferResponses()
	s.Kubeconfig(stack.InNamespace(proxy.Kubeconfig, k.Namespace))
	hook := strings.Replace(e2e.Job("migrate", "{helm.sh/hook: pre-install}", "held"), "backoffLimit: 0", "ttlSecondsAfterFinished: 0", 1)
	held := strings.Replace(e2e.ConfigMap("config", "{}"), "metadata:", "metadata:\n  finalizers: [example.com/hold]", 1)
	s.Templates("app", hook, held, e2e.Deployment("web", "held"))
	// The command would be killed long before the read at the deadline.
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3600"))

	up := s.Start("up", "--skip-preview")
	up.WaitFor("waiting for Job")
	k.Release(k.Namespace, "migrate")
	up.WaitFor("waiting for Deployment")
	k.Release(k.Namespace, "web")
	up.Succeeds()

	destroy := s.Start("destroy", "--skip-preview")
	destroy.WaitFor("held by the finalizer")
	k.Merge("ConfigMap", "config", "controller", `{"metadata": {"finalizers": null}}`)
	destroy.Succeeds()
	assert.Positive(t, proxy.Counts().Watches)
}
