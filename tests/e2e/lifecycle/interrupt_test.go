package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// hooked has a hook for each event. The hook of the event in the value "slow" runs until a test releases it.
func hooked() map[string]string {
	manifests := []string{e2e.ConfigMap(own+"config", `{color: "{{ .Values.color }}"}`), e2e.Deployment(own+"web", "")}
	for _, event := range []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete"} {
		slow := "eq .Values.slow `" + event + "`"
		manifests = append(manifests, when(slow, hook(event, "held")), when("not ("+slow+")", hook(event, "")))
	}
	files := templates(manifests...)
	files["values.yaml"] = "{color: red, slow: none}"
	return files
}

func holder(k *cluster.Kube, release string) string {
	return field(k, "Lease", "helmchain."+release, ".spec.holderIdentity")
}

// resume runs a command again, and lets a slow hook end only when the command is waiting for it.
func resume(t *testing.T, k *cluster.Kube, s *stack.Stack, command []string, jobs ...string) string {
	t.Helper()
	run := s.Start(command...)
	for _, job := range jobs {
		run.WaitFor("waiting for Job " + k.Namespace + "/" + job)
	}
	for _, job := range jobs {
		k.Release(k.Namespace, job)
	}
	return run.Succeeds()
}

func TestInstallKilledDuringAHookIsFinishedByTheSameCommand(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", hooked())
	s.Resources(
		stack.Chart("early", "chart: ./app, values: {slow: pre-install}, namespace: "+k.Namespace),
		stack.Chart("late", "chart: ./app, values: {slow: post-install}, namespace: "+k.Namespace))

	run := s.Start(up...)
	untilStarted(t, k, run, "early-pre-install", "late-post-install")
	run.KillProvider()
	run.Fails()
	assert.Equal(t, []string{"1 pending-install"}, history(k, "early"))
	assert.Nil(t, k.Get("Deployment", "early-web"))
	assert.Equal(t, "15", field(k, "Lease", "helmchain.early", ".spec.leaseDurationSeconds"), "this bounds the extra wait")

	resume(t, k, s, up, "early-pre-install", "late-post-install")

	changes := writes(k)
	for _, name := range []string{"early", "late"} {
		assert.Equal(t, "deployed", status(k, name))
		inOrder(t, changes, "create jobs/"+name+"-pre-install", "create deployments/"+name+"-web", "create jobs/"+name+"-post-install")
		assert.Empty(t, only(changes, "create jobs/"+name+"-pre-upgrade", "create jobs/"+name+"-post-upgrade"))
		assert.Nil(t, k.Get("Lease", "helmchain."+name))
	}
}

func TestGoingBackAfterAKilledUpgradeUndoesIt(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.ConfigMap("config", `{color: "{{ .Values.color }}"}`), when(".Values.slow", hook("post-upgrade", "held"))))
	program := func(values string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: "+values+", namespace: "+k.Namespace))
	}
	program("{color: red}")
	s.Must(up...)
	program("{color: blue, slow: true}")
	run := s.Start(up...)
	untilStarted(t, k, run, "app-post-upgrade")
	run.KillProvider()
	run.Fails()
	k.Delete("Lease", "helmchain.app")

	program("{color: red}")
	assert.Contains(t, s.Must(up...), "revision 2 was made by a run that this state doesn't know of")
	assert.Equal(t, "red", field(k, "ConfigMap", "config", ".data.color"))
	s.Must(append(up, "--expect-no-changes")...)
}

// A default provider has another ID under each version of the SDK, as it has in each backend.
func TestAKilledInstallIsFinishedUnderANewerSDKOnceItIsClaimed(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", hooked())
	s.Resources(stack.Chart("app", "chart: ./app, values: {slow: post-install}, namespace: "+k.Namespace))
	run := s.Start(up...)
	untilStarted(t, k, run, "app-post-install")
	run.KillProvider()
	run.Fails()

	const record = "sh.helm.release.v1.app.v1"
	k.Merge("Secret", record, "helm", `{"metadata": {"labels": {"helmchain/provider": "another"}}}`)
	assert.Contains(t, s.Fails(up...), "belongs to a stack of the same name in another backend")
	k.Merge("Secret", record, "helm", `{"metadata": {"labels": {"helmchain/default-provider": "of-the-version-before"}}}`)
	assert.Contains(t, s.Fails(up...), "was made under another version of the SDK")
	s.Resources(stack.Chart("app", "chart: ./app, values: {slow: post-install}, takeOwnership: true, namespace: "+k.Namespace))
	resume(t, k, s, up, "app-post-install")
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
}

// finishesUpgradeAndDestroy stops each of the two during a hook, and returns the history that the stopped upgrade left.
func finishesUpgradeAndDestroy(t *testing.T, stop func(*stack.Stack, *stack.Running)) (left []string) {
	t.Helper()
	k, s := shared.New(t)
	files := hooked()
	files["templates/drain.yaml"] = e2e.Job("drain", "{helm.sh/hook: pre-delete}", "held")
	s.Chart("app", files)
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)

	s.Resources(stack.Chart("app", "chart: ./app, values: {color: blue, slow: pre-upgrade}, namespace: "+k.Namespace))
	run := s.Start(up...)
	untilStarted(t, k, run, "app-pre-upgrade")
	stop(s, run)
	left = history(k, "app")
	resume(t, k, s, up, "app-pre-upgrade")
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, "app"))
	assert.Equal(t, "blue", field(k, "ConfigMap", "app-config", ".data.color"))

	run = s.Start(destroy...)
	untilStarted(t, k, run, "drain")
	stop(s, run)
	assert.NotNil(t, k.Get("Deployment", "app-web"))
	resume(t, k, s, destroy, "drain")

	assert.Empty(t, history(k, "app"))
	inOrder(t, writes(k), "create deployments/app-web", "create jobs/app-pre-upgrade", "create jobs/app-post-upgrade",
		"create jobs/app-pre-delete", "create jobs/drain", "delete deployments/app-web", "create jobs/app-post-delete")
	return left
}

func TestUpgradeAndDestroyKilledDuringAHookAreFinishedByTheSameCommand(t *testing.T) {
	left := finishesUpgradeAndDestroy(t, func(_ *stack.Stack, run *stack.Running) {
		run.KillProvider()
		run.Fails()
	})
	assert.Equal(t, []string{"1 deployed", "2 pending-upgrade"}, left)
}

func TestUpgradeAndDestroyStoppedWithCtrlCAreFinishedByTheSameCommand(t *testing.T) {
	left := finishesUpgradeAndDestroy(t, func(_ *stack.Stack, run *stack.Running) {
		run.Interrupt()
		run.Fails()
	})
	assert.Equal(t, []string{"1 deployed", "2 failed"}, left)
}

func TestUpgradeAndDestroyWhoseCLIWasKilledAreFinishedAfterPulumiCancel(t *testing.T) {
	finishesUpgradeAndDestroy(t, func(s *stack.Stack, run *stack.Running) {
		run.KillCLI()
		run.Fails()
		s.Must("cancel")
	})
}

// The provider outlives the CLI here, and would block the retry for minutes if it kept its Lease.
func TestInstallWhoseCLIWasKilledIsFinishedAfterPulumiCancel(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", hooked())
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 100, values: {slow: post-install}, namespace: "+k.Namespace))

	run := s.Start(up...)
	untilStarted(t, k, run, "app-post-install")
	run.KillCLI()
	run.Fails()
	s.Must("cancel")
	resume(t, k, s, up, "app-post-install")

	assert.Equal(t, "deployed", status(k, "app"))
	inOrder(t, writes(k), "create jobs/app-pre-install", "create deployments/app-web", "create jobs/app-post-install")
}

func TestDeadlineDuringAHookLeavesAFailedReleaseThatTheNextUpInstalls(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", hooked())
	const slow = "values: {slow: pre-install}"
	s.Resources(
		stack.Chart("input", "chart: ./app, namespace: "+k.Namespace+", timeout: 2, "+slow),
		stack.Chart("option", "chart: ./app, namespace: "+k.Namespace+", "+slow, "customTimeouts: {create: 15s}"))

	output := s.Fails(up...)
	assert.Contains(t, output, "Job "+k.Namespace+"/input-pre-install is not finished after 2s")
	assert.Contains(t, output, "Job "+k.Namespace+"/option-pre-install is not finished")
	assert.Equal(t, []string{"1 failed"}, history(k, "input"))
	assert.Equal(t, []string{"1 failed"}, history(k, "option"))

	s.Resources(
		stack.Chart("input", "chart: ./app, namespace: "+k.Namespace+", "+slow),
		stack.Chart("option", "chart: ./app, namespace: "+k.Namespace+", "+slow))
	resume(t, k, s, up, "input-pre-install", "option-pre-install")

	for _, name := range []string{"input", "option"} {
		assert.Equal(t, "deployed", status(k, name))
		inOrder(t, writes(k), "create jobs/"+name+"-pre-install", "create deployments/"+name+"-web", "create jobs/"+name+"-post-install")
	}
}

func TestCtrlCLeavesAFailedRecordAndStateThatDestroyCleansUp(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.Deployment("web", "held"), hook("post-install", "")))
	// The wait would outlast the test, so only the interrupt can end it.
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3600, namespace: "+k.Namespace))

	run := s.Start(up...)
	run.WaitFor("waiting for Deployment " + k.Namespace + "/web")
	run.Interrupt()
	run.Fails()

	assert.Equal(t, []string{"1 failed"}, history(k, "app"))
	assert.Nil(t, k.Get("Lease", "helmchain.app"))
	assert.Nil(t, k.Get("Job", "app-post-install"))
	release := s.State().Find("helmchain:index:Release", "app")
	require.NotNil(t, release)
	assert.NotEmpty(t, release.InitErrors)

	s.Must(destroy...)
	assert.Nil(t, k.Get("Deployment", "web"))
	assert.Empty(t, history(k, "app"))
}
