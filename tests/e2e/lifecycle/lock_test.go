package lifecycle

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestLiveOperationIsWaitedForAndNamedAndNeverOverridden(t *testing.T) {
	k, first := shared.New(t)
	first.Chart("app", hooked())
	const slow = "values: {slow: pre-install}"
	first.Resources(
		stack.Chart("brief", "chart: ./app, namespace: "+k.Namespace+", "+slow),
		stack.Chart("long", "chart: ./app, namespace: "+k.Namespace+", "+slow))
	second := stack.New(t, k.Cluster, stack.Options{Name: "other"})
	second.Chart("app", hooked())
	// The timeout of "long" is more than a Lease lasts, so only renewals keep the second stack out.
	second.Resources(
		stack.Chart("brief", "chart: ./app, takeOwnership: true, values: {color: blue}, namespace: "+k.Namespace),
		stack.Chart("long", "chart: ./app, takeOwnership: true, values: {color: blue}, timeout: 20, namespace: "+k.Namespace))

	installing := first.Start(up...)
	untilStarted(t, k, installing, "brief-pre-install", "long-pre-install")
	briefHolder, longHolder := holder(k, "brief"), holder(k, "long")
	require.Contains(t, briefHolder, "brief in stack test/dev")

	waiting := second.Start(up...)
	waiting.WaitFor(briefHolder)
	assert.Equal(t, []string{"1 pending-install"}, history(k, "brief"))
	k.Release(k.Namespace, "brief-pre-install")

	assert.Contains(t, waiting.Fails(), "it is still locked by "+longHolder)
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, "brief"))
	assert.Equal(t, "blue", field(k, "ConfigMap", "brief-config", ".data.color"))
	assert.Equal(t, []string{"1 pending-install"}, history(k, "long"))
	assert.Equal(t, longHolder, holder(k, "long"))

	k.Release(k.Namespace, "long-pre-install")
	installing.Succeeds()
	assert.Equal(t, []string{"1 deployed"}, history(k, "long"))
}

func TestOperationStopsWritingWhenItsLeaseIsTakenOrCannotBeRenewed(t *testing.T) {
	k, s := shared.New(t)
	proxy := faultproxy.New(t, k.Cluster)
	s.Kubeconfig(proxy.Kubeconfig)
	s.Chart("app", hooked())
	const endless = "timeout: 3600, values: {slow: pre-install}"
	s.Resources(
		stack.Chart("taken", "chart: ./app, namespace: "+k.Namespace+", "+endless),
		stack.Chart("cut-off", "chart: ./app, namespace: "+k.Namespace+", "+endless))

	run := s.Start(up...)
	untilStarted(t, k, run, "taken-pre-install", "cut-off-pre-install")
	k.Patch("Lease", "helmchain.taken", "usurper", "{spec: {holderIdentity: usurper}}")
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if strings.HasSuffix(r.Path, "/leases/helmchain.cut-off") {
			return faultproxy.ServerError
		}
		return faultproxy.None
	})

	output := run.Fails()
	assert.Contains(t, output, "the lock on the release was lost: the Lease helmchain.taken is now held by usurper")
	assert.Regexp(t, "the lock on the release was lost: .*(cut-off|injected)", output)
	assert.Equal(t, "usurper", holder(k, "taken"))
	for _, name := range []string{"taken", "cut-off"} {
		assert.Equal(t, []string{"1 pending-install"}, history(k, name), "the record is now the next holder's to write")
		assert.Nil(t, k.Get("Deployment", name+"-web"))
	}
}

func TestPendingRecordOfTheHelmCLIIsAwaitedUntilItIsOlderThanTheTimeout(t *testing.T) {
	k, s := shared.New(t)
	folder := s.Chart("app", hooked())
	s.Resources(stack.Chart("live", "chart: ./app, namespace: "+k.Namespace), stack.Chart("dead", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)

	start := func(operation, name string) *stack.Running {
		run := s.StartHelm(3, operation, name, folder, "--namespace", k.Namespace, "--set", "color=green,slow=pre-"+operation)
		untilStarted(t, k, run, name+"-pre-"+operation)
		return run
	}
	live := start("upgrade", "live")
	for _, run := range []*stack.Running{start("upgrade", "dead"), start("install", "unborn")} {
		run.KillCLI()
		run.Fails()
	}
	stuck := s.StartHelm(3, "upgrade", "--install", "unborn", folder, "--namespace", k.Namespace).Fails()
	require.Contains(t, stuck, "another operation (install/upgrade/rollback) is in progress")

	s.Resources(
		stack.Chart("live", "chart: ./app, values: {color: blue}, namespace: "+k.Namespace),
		stack.Chart("dead", "chart: ./app, values: {color: blue}, timeout: 25, namespace: "+k.Namespace),
		stack.Chart("unborn", "chart: ./app, values: {color: blue}, timeout: 25, takeOwnership: true, namespace: "+k.Namespace))
	run := s.Start(up...)
	run.WaitFor("waiting for another tool, whose revision 2 is pending-upgrade; it counts as abandoned after 5m0s")
	until(t, k, run, "the abandoned release was recovered", func() bool { return status(k, "dead") == "deployed" })
	assert.Equal(t, []string{"1 deployed", "2 pending-upgrade"}, history(k, "live"))

	k.Release(k.Namespace, "live-pre-upgrade")
	live.Succeeds()
	assert.Contains(t, run.Succeeds(), "recovering revision 2, which another tool left pending-upgrade more than 25s ago")
	assert.Equal(t, []string{"1 superseded", "2 superseded", "3 deployed"}, history(k, "live"))
	assert.Equal(t, []string{"1 superseded", "2 failed", "3 deployed"}, history(k, "dead"))
	assert.Equal(t, []string{"1 failed", "2 deployed"}, history(k, "unborn"))
	assert.NotNil(t, k.Get("Job", "unborn-post-install"))
	for _, name := range []string{"live", "dead", "unborn"} {
		assert.Equal(t, "blue", field(k, "ConfigMap", name+"-config", ".data.color"))
	}
}
