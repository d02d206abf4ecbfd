package parity

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

func inSpec(deployment, field string) string {
	return strings.Replace(deployment, "  replicas: 1", "  replicas: 1\n  "+field, 1)
}

func TestPassedProgressDeadlineIsAWarningAndTheWaitGoesOn(t *testing.T) {
	k, s := start(t)
	s.Templates("slow", inSpec(e2e.Deployment("slow", "held"), "progressDeadlineSeconds: 1"))
	s.Templates("broken", inSpec(e2e.Deployment("broken", "{{ .Values.script }}"), "progressDeadlineSeconds: 1"), e2e.Job("seed", "{helm.sh/hook: post-install}", ""))
	s.Templates("tolerant", inSpec(e2e.Deployment("tolerant", "held"), "strategy: {rollingUpdate: {maxUnavailable: 1}}"))
	program := func(broken string) {
		s.Resources(
			stack.Chart("slow", "chart: ./slow"),
			stack.Chart("tolerant", "chart: ./tolerant"),
			stack.Chart("broken", "chart: ./broken, "+broken))
	}
	program("timeout: 5, values: {script: crash-loop}")

	run := s.Start(append(up, "--continue-on-error")...)
	run.WaitFor("Deployment " + k.Namespace + "/slow is past its progress deadline")
	k.Release(k.Namespace, "slow")
	output := run.Fails()
	assert.Equal(t, []string{"1 deployed"}, stack.History(k, "slow"))
	assert.Contains(t, output, "/tolerant counts as ready with no new pod ready")
	assert.NotContains(t, output, "/slow counts as ready")
	assert.Contains(t, output, "/broken is not ready after 5s")
	assert.Contains(t, output, "The post-install hooks run only after this wait: Job "+k.Namespace+"/seed")

	k.WaitFor("Deployment", "broken", cluster.Has(`.status.conditions[?(@.type=="Progressing")].reason`, "ProgressDeadlineExceeded"))
	program("values: {script: 2s}")
	s.Must(up...)
}

func TestOwnWebhookThatCoversLeasesAndStartsSlowlyCostsNoLock(t *testing.T) {
	k, s := start(t)
	server := webhook.New(t, k, "policy")
	s.Templates("app", e2e.Deployment("policy", "held"), service("policy"), validating(k, server, "coordination.k8s.io", "leases"),
		e2e.ConfigMap("config", `{v: "{{ .Values.v }}"}`))
	s.Resources(stack.Chart("app", "chart: ./app"))

	run := s.Start(up...)
	k.Eventually("the Lease to have gone unrenewed for longer than it lasts", func() bool {
		renewed, err := time.Parse(time.RFC3339, field(k, "Lease", "helmchain.app", ".spec.renewTime"))
		return err == nil && time.Since(renewed) > 22*time.Second || run.Command.Exited()
	})
	server.Start()
	k.Release(k.Namespace, "policy")
	assert.NotContains(t, run.Succeeds(), "lock")

	server.Stop()
	s.Resources(stack.Chart("app", "chart: ./app, values: {v: 2}"))
	assert.Contains(t, s.Must(up...), "going on without a lock, since a webhook that covers Leases is not answering")
	assert.Equal(t, "2", field(k, "ConfigMap", "config", ".data.v"))
}

func TestHolderWhoseClockIsBehindKeepsALeaseThatItRenews(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("config", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1"))
	renew := func() {
		k.Apply(fmt.Sprintf(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: helmchain.app},
  spec: {holderIdentity: behind, leaseDurationSeconds: 15, renewTime: %q}}`, time.Now().Add(-time.Hour).UTC().Format("2006-01-02T15:04:05.000000Z")))
	}
	renew()

	run := s.Start(up...)
	pace := time.NewTicker(time.Second)
	defer pace.Stop()
	for ; !run.Command.Exited(); <-pace.C {
		renew()
	}

	assert.Contains(t, run.Fails(), "it is still locked by behind")
	assert.Nil(t, k.Get("ConfigMap", "config"))
}

func TestClaimThatFinishedPodsUsedIsPruned(t *testing.T) {
	k, s := start(t)
	schedule := `{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup}, spec: {suspend: true, schedule: "@daily",
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: job}]}}}}}}`
	s.Templates("app", schedule, e2e.When(".Values.claims", e2e.Claim("ours"), e2e.Claim("borrowed")))
	s.Templates("busy", e2e.When(".Values.claims", e2e.Claim("busy")))
	s.Resources(stack.Chart("app", "chart: ./app, values: {claims: true}"), stack.Chart("busy", "chart: ./busy, values: {claims: true}"))
	s.Must(up...)
	k.Apply(e2e.Mounting(e2e.Deployment("reader", ""), "busy"))
	k.WaitFor("Deployment", "reader", cluster.Is("Available"))
	owner := fmt.Sprintf("\n  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: backup, controller: true, uid: %s}]\n  name:", k.Get("CronJob", "backup").GetUID())
	k.Apply(strings.Replace(e2e.Mounting(e2e.Job("backup-1", "{}", ""), "ours"), "\n  name:", owner, 1))
	k.Apply(strings.Replace(e2e.Job("backup-2", "{}", ""), "\n  name:", owner, 1))
	k.Apply(e2e.Mounting(e2e.Job("theirs", "{}", ""), "borrowed"))
	for _, job := range []string{"backup-1", "backup-2", "theirs"} {
		k.WaitFor("Job", job, cluster.Is("Complete"))
	}

	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60"), stack.Chart("busy", "chart: ./busy, timeout: 2"))
	s.AllowDataLoss("*/PersistentVolumeClaim/*")
	output := s.Up()

	assert.Contains(t, output, "- Job "+k.Namespace+"/backup-1")
	assert.Contains(t, output, "warning: PersistentVolumeClaim "+k.Namespace+"/busy is not gone after 2s")
	assert.Nil(t, k.Get("PersistentVolumeClaim", "ours"))
	assert.NotNil(t, k.Get("Job", "backup-2"))
	require.NotNil(t, k.Get("Job", "theirs"))
	k.Delete("Job", "theirs")
	k.WaitFor("PersistentVolumeClaim", "borrowed", cluster.Gone)
}
