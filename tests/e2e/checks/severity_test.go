package checks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAnInvalidHookIsAnErrorOnlyAtItsEvent(t *testing.T) {
	k, s := shared.New(t)
	hooks := []string{e2e.InContainer(hookJob("tidy", "pre-delete"), twoHandlers), e2e.InContainer(hookJob("migrate", "pre-upgrade"), twoHandlers)}
	s.Templates("app", append(hooks, e2e.ConfigMap("settings", "{a: one}"))...)
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	for _, output := range []string{s.Preview(), s.Up("--skip-preview")} {
		e2e.AssertLine(t, output, "warning", "Job "+k.Namespace+"/tidy", "handler type", "pre-delete hook doesn't run now", "disableHooks", "[validation]")
		e2e.AssertLine(t, output, "warning", "Job "+k.Namespace+"/migrate", "pre-upgrade hook doesn't run now")
	}

	s.Templates("app", append(hooks, e2e.ConfigMap("settings", "{a: two}"))...)
	output := s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "Job "+k.Namespace+"/migrate", "handler type [validation]")
	assert.Equal(t, []string{"1 deployed"}, stack.History(k, "app"))

	s.Resources(stack.Chart("app", "chart: ./app, disableHooks: true, namespace: "+k.Namespace))
	e2e.AssertNoLine(t, s.Up("--skip-preview"), "[validation]")
	s.Destroy()
}

func TestRefusedPodsAreAnErrorOnlyIfTheUpdateWaitsForThem(t *testing.T) {
	k, s := shared.New(t)
	enforceBaseline(k)
	unawaited := []string{
		privileged(e2e.Job("batch", "{}", "")),
		strings.Replace(privileged(e2e.Deployment("tolerant", "")), "replicas: 1", "replicas: 1\n  strategy: {rollingUpdate: {maxUnavailable: 1}}", 1),
	}
	idle := strings.Replace(privileged(e2e.Deployment("idle", "")), "replicas: 1", "replicas: 0", 1)
	s.Templates("app", append(unawaited, idle, privileged(e2e.Deployment("web", "")))...)

	s.Resources(stack.Chart("app", "chart: ./app, waitForJobs: true, namespace: "+k.Namespace))
	output := s.Fails("up", "--skip-preview")
	for _, name := range []string{"web", "batch"} {
		e2e.AssertLine(t, output, k.Namespace+"/"+name+": its pods will be refused", "privileged=true) [podSecurity]")
	}
	e2e.AssertLine(t, output, "/tolerant", "doesn't wait for them")
	e2e.AssertNoLine(t, output, "/idle")
	assert.Empty(t, stack.History(k, "app"))

	s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, waitForJobs: true, namespace: "+k.Namespace))
	e2e.AssertLine(t, s.Up("--skip-preview"), "warning", "/web", "doesn't wait for them", "[podSecurity]")

	// Its pods are still missing, so the same manifest fails once something waits for it.
	s.Templates("app", privileged(e2e.Deployment("web", "")), e2e.ConfigMap("more", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	e2e.AssertLine(t, s.Fails("preview"), "/web: its pods will be refused", "[podSecurity]")
}

func TestTheChartsOwnPolicyRefusesOnlyWhatComesAfterIt(t *testing.T) {
	k, s := shared.New(t)
	own := policy(t, k, "CREATE", "configmaps", `expression: "!has(object.data)", messageExpression: "'it has ' + object.data.password"`, "", "")
	settings := e2e.ConfigMap("settings", "{password: '{{ .Values.password }}'}")
	s.Resources(stack.Chart("app", "chart: ./app, values: {password: {fn::secret: correct-horse}}, namespace: "+k.Namespace))

	s.Templates("app", own, e2e.Annotated(settings, "helm.sh/hook: post-install"))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "/settings: ValidatingAdmissionPolicy "+k.Namespace+"-configmaps denies it: it has [secret] [admissionPolicy]")
	assert.NotContains(t, output, "correct-horse")

	s.Templates("app", own, settings)
	e2e.AssertLine(t, s.Up(), "warning", "/settings", "not yet at its turn", "[admissionPolicy]")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
}

func TestSkipChecksTurnsTheNamedChecksIntoWarnings(t *testing.T) {
	k, s := shared.New(t)
	enforceBaseline(k)
	s.Templates("app", privileged(e2e.Deployment("web", "")), e2e.InContainer(e2e.Deployment("api", ""), twoHandlers))

	s.Resources(stack.Chart("app", "chart: ./app, skipChecks: [podSecurity], namespace: "+k.Namespace))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "warning", "/web", "skipChecks", "[podSecurity]")
	e2e.AssertLine(t, output, "/api", "handler type [validation]")

	s.Resources(
		stack.Provider("lax", "skipChecks: [validation]"),
		stack.Chart("app", "chart: ./app, skipChecks: [podSecurity], namespace: "+k.Namespace, stack.Using("lax")))
	e2e.AssertLine(t, s.Preview(), "warning", "/api", "skipChecks", "[validation]")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "applying Deployment "+k.Namespace+"/api", "is invalid")

	s.Resources(stack.Provider("lax", ""), stack.Chart("app", "chart: ./app, skipChecks: [plan], namespace: "+k.Namespace, stack.Using("lax")))
	e2e.AssertLine(t, s.Fails("preview"), "skipChecks[0]", "podSecurity")
}
