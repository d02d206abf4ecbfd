package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

func renamed(manifest, kind string) string {
	return strings.NewReplacer("Widget", kind, "widgets", strings.ToLower(kind)+"s").Replace(manifest)
}

func service(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {selector: {app: %[1]s}, ports: [{port: %d}]}}", name, webhook.Port)
}

// validating is a webhook that fails closed, for one resource in k's namespace.
func validating(k *cluster.Kube, server *webhook.Server, group, resource string) string {
	return fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %[1]s-%[2]s}, webhooks: [{
  name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Fail, clientConfig: %[3]s,
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
  rules: [{apiGroups: [%[4]s], apiVersions: [v1], resources: [%[2]s], operations: ["*"]}]}]}`, k.Namespace, resource, server.ClientConfig(), group)
}

func TestCRDThatWaitsForItsOperatorHoldsUpOnlyItsInstances(t *testing.T) {
	k, s := start(t)
	group, server := e2e.Group(k), webhook.New(t, k, "operator")
	crd := e2e.WidgetCRD(group, e2e.AnySpec) +
		"  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: Cg==, service: {namespace: a, name: a}}}}\n"
	// The certificate sorts after the widget, and must not wait for it.
	s.Templates("app", crd, e2e.Widget(group, "own", `{v: "{{ .Values.v }}"}`), e2e.Deployment("operator", ""),
		renamed(e2e.WidgetCRD(group, e2e.AnySpec), "Xcert"), renamed(e2e.Widget(group, "own", "{}"), "Xcert"))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 100"))

	run := s.Start(up...)
	k.WaitFor("Deployment", "operator", cluster.Exists)
	k.WaitFor("xcerts."+group, "own", cluster.Exists)
	k.Patch("CustomResourceDefinition", "widgets."+group, "operator", "{spec: {conversion: {webhook: {clientConfig: {caBundle: "+server.CABundle+"}}}}}")
	run.Succeeds()

	// The server refuses to have the placeholder put back.
	s.Resources(stack.Chart("app", "chart: ./app, values: {v: 2}"))
	s.Must(up...)
	assert.Equal(t, "2", field(k, "widgets."+group, "own", ".spec.v"))
	assert.Equal(t, server.CABundle, field(k, "CustomResourceDefinition", "widgets."+group, ".spec.conversion.webhook.clientConfig.caBundle"))
}

func TestKindThatStartsInLowerCaseIsServed(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	s.Chart("crds", map[string]string{"crds/a.yaml": renamed(e2e.WidgetCRD(group, e2e.AnySpec), "database"), "templates/a.yaml": e2e.ConfigMap("a", "{}")})
	s.Templates("app", e2e.When(`.Capabilities.APIVersions.Has "`+group+`/v1/database"`, renamed(e2e.Widget(group, "main", "{}"), "database")))
	s.Resources(stack.Chart("crds", "chart: ./crds, timeout: 30"), stack.Chart("app", "chart: ./app, timeout: 30", stack.DependsOn("crds")))

	assert.Contains(t, s.Up(), "+ database "+k.Namespace+"/main")
	assert.NotNil(t, k.Get("databases."+group, "main"))
}

func TestCustomKindsAreWrittenInHelmsOrder(t *testing.T) {
	for name, gated := range map[string]bool{"plain": false, "behind the chart's own webhook": true} {
		t.Run(name, func(t *testing.T) {
			k, s := start(t)
			group, widget := widgets(k)
			k.Apply(renamed(e2e.WidgetCRD(group, e2e.AnySpec), "Profile"))
			judge := webhook.New(t, k, "judge")
			judge.Decide(func(review webhook.Review) webhook.Verdict {
				if review.Name == "probe" || k.Get("profiles."+group, cluster.Field(review.Object, ".spec.profile")) == nil {
					return webhook.Verdict{Deny: "no such profile"}
				}
				return webhook.Verdict{}
			})
			k.Apply(e2e.Documents(service("judge"), validating(k, judge, group, "widgets")))
			judge.Start()
			manifests := []string{e2e.Widget(group, "a", "{profile: a}"), renamed(e2e.Widget(group, "a", "{}"), "Profile")}
			server := webhook.New(t, k, "operator")
			if gated {
				manifests = append(manifests, e2e.Deployment("operator", ""), service("operator"), validating(k, server, group, "profiles"))
			}
			s.Templates("app", manifests...)
			s.Resources(stack.Chart("app", "chart: ./app"))

			run := s.Start(up...)
			if gated {
				server.Start()
			}
			run.Succeeds()
			assert.NotNil(t, k.Get(widget, "a"))
			assert.Equal(t, gated, len(judge.Reviews()) > 1, "it is refused first only if it has to go ahead of its turn")

			s.Templates("app", append(manifests, e2e.Widget(group, "b", "{profile: missing}"))...)
			assert.Contains(t, s.Fails(up...), "no such profile")
		})
	}
}

func TestDependsOnAnAbsentObjectIsForeseenAndDoneWithout(t *testing.T) {
	k, s := start(t)
	after := func(name string) string {
		return e2e.Annotated(e2e.ConfigMap(own, "{}"), "config.kubernetes.io/depends-on: /namespaces/"+k.Namespace+"/Secret/"+name)
	}
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: present}}")
	for _, name := range []string{"present", "absent", "late"} {
		s.Templates(name, after(name))
	}
	s.Resources(
		stack.Chart("present", "chart: ./present"),
		stack.Chart("absent", "chart: ./absent, timeout: 2"),
		stack.Chart("late", "chart: ./late"))

	preview := s.Report("preview")
	assert.Contains(t, preview.Said("absent"), "/absent, which a config.kubernetes.io/depends-on annotation names, is in neither")
	assert.NotContains(t, preview.Said("present"), "depends-on")

	run := s.Start(up...)
	run.WaitFor("/late to exist")
	assert.Nil(t, k.Get("ConfigMap", "late"))
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: late}}")
	output := run.Succeeds()
	assert.Contains(t, output, "going on without Secret "+k.Namespace+"/absent")
	assert.NotContains(t, output, "going on without Secret "+k.Namespace+"/late")
	assert.Len(t, k.List("ConfigMap", "app.kubernetes.io/managed-by=Helm"), 3)
}

func TestSecondHookOfTheSameNameRuns(t *testing.T) {
	k, s := start(t)
	step := func(weight, image string) string {
		return strings.Replace(e2e.Job("step", `{helm.sh/hook: pre-install, helm.sh/hook-weight: "`+weight+`"}`, ""), "example.invalid/job", image, 1)
	}
	s.Templates("app", step("1", "first"), step("2", "second"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	user := s.SignIn(k)

	s.Up()

	assert.Equal(t, "second", field(k, "Job", "step", ".spec.template.spec.containers[0].image"))
	created := 0
	for _, request := range k.Requests(user) {
		if request.Verb == "create" && request.Object.Resource == "jobs" {
			created++
		}
	}
	require.Equal(t, 2, created)
}
