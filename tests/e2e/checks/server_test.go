package checks_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

func TestInAnUpdateTheServerHasTheLastWord(t *testing.T) {
	k, s := shared.New(t)
	k.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: exempt}}")
	exempt := k.In("exempt")
	exempt.WaitFor("ServiceAccount", "default", cluster.Exists)
	enforceBaseline(exempt)
	enforceBaseline(k)
	// The pod's account doesn't exist when the server is asked.
	s.Templates("app", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}",
		e2e.InPod(privileged(e2e.Deployment("web", "")), "serviceAccountName: web"))

	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "/web", "[podSecurity]")

	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+exempt.Namespace))
	e2e.AssertLine(t, s.Fails("preview"), "/web", "[podSecurity]")
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+exempt.Namespace), config("serverDryRun", "true"))
	e2e.AssertNoLine(t, s.Preview(), "[podSecurity]")
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+exempt.Namespace))
	e2e.AssertNoLine(t, s.Up("--skip-preview"), "[podSecurity]")
	assert.Len(t, exempt.List("Pod", "app=web"), 1)
}

func TestTheServerCanNotOverruleWhatItHasNotSeenYet(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", "{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}",
		e2e.InContainer(e2e.Deployment("web", ""), "resources: {limits: {cpu: 2}}"))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "/web", "maximum cpu", "[limitRange]")
	assert.Nil(t, k.Get("LimitRange", "limits"))
}

func TestServerDryRunBringsInWebhooksAndStoresNothing(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	gate := startWebhook(t, k, "Validating", "configmaps", func(r webhook.Review) webhook.Verdict {
		if cluster.Field(r.Object, ".data.colour") == "red" {
			return webhook.Verdict{Deny: "red is not allowed"}
		}
		return webhook.Verdict{}
	})
	s.Templates("app", e2e.ConfigMap("settings", "{colour: '{{ .Values.colour }}'}"), e2e.ConfigMap("steady", "{a: b}"))
	deploy := func(colour, dryRun string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {colour: "+colour+"}, namespace: "+k.Namespace), config("serverDryRun", dryRun))
	}

	deploy("red", "false")
	e2e.AssertLine(t, s.Preview(), "admission webhooks of gate-"+k.Namespace)
	assert.False(t, slices.ContainsFunc(k.Requests(user), cluster.Request.IsWrite))

	deploy("red", "true")
	e2e.AssertLine(t, s.Fails("preview"), "ConfigMap "+k.Namespace+"/settings", "red is not allowed [serverDryRun]")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "red is not allowed [serverDryRun]")
	assert.Empty(t, stored(k, user))

	deploy("blue", "true")
	e2e.AssertNoLine(t, s.Up(), "admission webhooks of")
	asked := len(gate.Reviews())
	deploy("red", "true")
	e2e.AssertLine(t, s.Fails("preview"), "red is not allowed [serverDryRun]")
	if reviews := gate.Reviews()[asked:]; assert.Len(t, reviews, 1, "only the changed object is tried") {
		assert.True(t, reviews[0].DryRun && reviews[0].Operation == "UPDATE")
	}

	viewer, _ := k.Account("view", true)
	s.Kubeconfig(stack.InNamespace(viewer, k.Namespace))
	e2e.AssertLine(t, s.Preview(), "a dry run of ConfigMap "+k.Namespace+"/settings", "right to write")
}

func TestServerDryRunRefusesNothingForWhatIsYetToCome(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	sized := func(kind string) string {
		return e2e.WidgetCRD(group, "{type: object, properties: {size: {type: "+kind+"}}}")
	}
	k.Apply(e2e.Documents(sized("integer"), e2e.Widget(group, "served", "{size: 1}")))
	enforceBaseline(k)
	s.Templates("base", sized("string"), "{apiVersion: v1, kind: Namespace, metadata: {name: "+k.Namespace+"-more}}",
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "+k.Namespace+"}, value: 1}")
	s.Templates("app", e2e.Widget(group, "mine", "{size: big}"),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: "+k.Namespace+"-more}}",
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}",
		"{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {serviceAccountName: web, priorityClassName: "+k.Namespace+", containers: [{name: a, image: a}]}}")
	s.Resources(
		stack.Chart("base", "chart: ./base, takeOwnership: true, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("base")),
		config("serverDryRun", "true"))
	output := s.Up()
	e2e.AssertLine(t, output, "warning", "/mine", "unless CustomResourceDefinition widgets."+group, "[serverDryRun]")
	e2e.AssertLine(t, output, "a dry run of ConfigMap "+k.Namespace+"-more/far")
	e2e.AssertNoLine(t, output, "/bare", "[serverDryRun]")
}
