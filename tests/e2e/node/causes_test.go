package node

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const preInstall = "{helm.sh/hook: pre-install}"

func TestSmokeAFailedHookIsBlamedOnItsContainerWithTheEndOfItsLog(t *testing.T) {
	k, s := node.New(t)
	const password = "correct horse 4 battery staple"
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {PASSWORD: " + password + "}}")
	// One line of 600 kB, in which any cut falls inside the password.
	long := node.Job("long", preInstall, `yes "$PASSWORD" | head -n 20000 | tr -d '\n'; echo ' no such table'; exit 3`)
	long = e2e.InContainer(long, "envFrom: [{secretRef: {name: login}}]")
	s.Templates("long", e2e.InPod(long, "initContainers: [{name: proxy, restartPolicy: Always, "+node.Shell("trap 'exit 1' TERM; "+node.Idle)+"}]"))
	s.Templates("restarted", strings.Replace(node.Job("restarted", preInstall, "printf 'wrong schema'; exit 4"), "Never", "OnFailure", 1))
	s.Resources(stack.Chart("long", "chart: ./long"), stack.Chart("restarted", "chart: ./restarted"))

	report := s.FailureReport("up", "--skip-preview", "--continue-on-error")
	assert.Regexp(t, `(?s)BackoffLimitExceeded: pod long-\S+ has container main that exited with code 3 .*log: .*\[secret\] no such table`, report.Said("long"))
	assert.NotRegexp(t, "correct|horse|battery|staple|proxy", report.Said("long"))
	assert.Less(t, len(report.Said("long")), 10_000)
	assert.Regexp(t, `(?s)BackoffLimitExceeded: pod restarted-\S+ has container main .*exited with code 4 .*log: wrong schema`, report.Said("restarted"))
}

func TestAHookThatHangsIsReportedWithTheEndOfItsLog(t *testing.T) {
	_, s := node.New(t)
	hangs := func(name string) string { return node.Job(name, preInstall, "echo waiting for a lock; "+node.Idle) }
	s.Templates("timeout", hangs("timeout"))
	s.Templates("deadline", strings.Replace(hangs("deadline"), "backoffLimit: 0", "activeDeadlineSeconds: 15", 1))
	s.Resources(stack.Chart("timeout", "chart: ./timeout, timeout: 15"), stack.Chart("deadline", "chart: ./deadline"))

	report := s.FailureReport("up", "--skip-preview", "--continue-on-error")
	assert.Regexp(t, `after 15s: .* has container main still running\s+log: waiting for a lock`, report.Said("timeout"))
	assert.Regexp(t, `DeadlineExceeded: .* has container main still running\s+log: waiting for a lock`, report.Said("deadline"))
}

func TestWhatHoldsAPodUpIsSaidLongBeforeTheTimeout(t *testing.T) {
	_, s := node.New(t)
	idle := func(name string) string { return node.Deployment(name, node.Idle) }
	const probe = "readinessProbe: {exec: {command: [sh, -c, 'echo warming up; false']}, periodSeconds: 1}"
	s.Templates("app",
		strings.Replace(idle("image"), node.Image, node.MissingImage, 1),
		e2e.InContainer(node.Deployment("crash", "exit 3"), probe),
		e2e.InContainer(idle("probe"), probe),
		e2e.InContainer(idle("killed"), probe+", "+strings.Replace(probe, "readiness", "liveness", 1)),
		e2e.InContainer(idle("hook"), probe+", envFrom: [{secretRef: {name: login}}], lifecycle: {postStart: {exec: {command: [sh, -c, 'echo pin $PIN; false']}}}"),
		"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {PIN: x4711}}",
		e2e.InContainer(idle("config"), "envFrom: [{configMapRef: {name: absent}}]"),
		e2e.InContainer(e2e.InPod(idle("volume"), "volumes: [{name: tls, secret: {secretName: absent}}]"), "volumeMounts: [{name: tls, mountPath: /tls}]"),
		e2e.InPod(idle("init"), "initContainers: [{name: setup, "+node.Shell("exit 5")+"}]"),
		e2e.InPod(idle("homeless"), "nodeSelector: {pool: none}"))
	// What a healthy pod may also go through is told at half of the timeout.
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 70"))

	up := s.Start("up", "--skip-preview")
	for name, cause := range map[string]string{
		"image":    node.MissingImage,
		"crash":    "exited with code 3",
		"probe":    "running but not ready: Readiness probe failed: warming up",
		"killed":   "failed liveness probe",
		"hook":     "has container main",
		"config":   `CreateContainerConfigError: configmap "absent" not found`,
		"volume":   `FailedMount: MountVolume.SetUp failed for volume "tls"`,
		"init":     "has init container setup",
		"homeless": "is unschedulable: 0/1 nodes",
	} {
		told := "/" + name + " is not ready yet: pod " + name
		up.WaitFor(told)
		e2e.AssertLine(t, up.Output(), told, cause)
	}
	up.Interrupt()
	assert.NotContains(t, up.Fails(), "x4711")
}
