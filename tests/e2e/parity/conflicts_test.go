package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

// second is one text in the first revision, and another in the second.
func second(before, after string) string {
	return "{{ if .Values.second }}" + after + "{{ else }}" + before + "{{ end }}"
}

func named(name, manifest string) string { return strings.ReplaceAll(manifest, own, name) }

func TestTheChartWinsAConflictAndAControllerKeepsTheRest(t *testing.T) {
	k, s := start(t)
	const crdKind, main = "CustomResourceDefinition", ".spec.template.spec.containers[0]"
	group, server := e2e.Group(k), webhook.New(t, k, "judge")
	widget := "widgets." + group
	k.Apply(e2e.WidgetCRD(group, `{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: integer}, b: {type: integer}},
              x-kubernetes-validations: [{rule: "!(has(self.a) && has(self.b))"}]}`))
	k.Apply(service("judge"))
	server.Decide(func(review webhook.Review) webhook.Verdict {
		if cluster.Field(review.Object, ".spec.acme") != "" && cluster.Field(review.Object, ".spec.vault") != "" {
			return webhook.Verdict{Deny: "only one kind of issuer"}
		}
		return webhook.Verdict{}
	})
	server.Start()
	k.Apply(validating(k, server, group, "widgets"))
	k.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [%[1]s], apiVersions: [v1], operations: [UPDATE], resources: [widgets]}]},
  validations: [{expression: "!(has(object.spec.c) && has(object.spec.d))", message: either c or d}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`, group))
	k.WaitFor(crdKind, widget, cluster.Is("Established"))

	const token = "env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token, optional: true}}}]"
	const conversion = "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: a}}}}\n"
	selecting := func(name string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {ports: [{port: 80}], selector: {app: web, tier: front}}}"
	}
	hooked := func(manifest string) string {
		return strings.Replace(manifest, "metadata: {", `metadata: {annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/resource-policy: keep}, `, 1)
	}
	revision := func(isSecond bool, dropped, kept string) {
		s.Chart("app", map[string]string{"crds/dropped.yaml": dropped, "crds/kept.yaml": kept, "templates/all.yaml": e2e.Documents(
			named("web", paused("replicas: 1", second("volumes: [{name: cache, emptyDir: {}}]", ""), second("", token))),
			hooked(named("hook", paused("replicas: 1", "", second("", token)))),
			selecting("flagged"), selecting("unflagged"), second(e2e.Widget(group, "canary", "{targetRef: {name: unflagged}}"), ""),
			e2e.Widget(group, "by-schema", second("{}", "{a: 1}")), e2e.Widget(group, "by-webhook", second("{}", "{acme: 1}")),
			e2e.Widget(group, "by-policy", second("{}", "{c: 1}")),
		)})
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, timeout: 60, values: {second: %t}", isSecond)))
	}
	dropped, kept := e2e.WidgetCRD("dropped."+group, e2e.AnySpec), e2e.WidgetCRD("kept."+group, e2e.AnySpec)
	revision(false, dropped+conversion, kept+conversion)
	s.Must(up...)

	for _, name := range []string{"web", "hook"} {
		k.Merge("Deployment", name, "kubectl-set", "{spec: {template: {spec: {containers: [{name: main, env: [{name: TOKEN, value: x}, {name: MINE, value: x}]}]}}}}")
		k.Patch("Deployment", name, "keda", "{spec: {replicas: 6}}", "scale")
	}
	k.Merge("Deployment", "web", "kubectl-edit", "{spec: {template: {spec: {containers: [{name: main, volumeMounts: [{name: cache, mountPath: /cache}]}]}}}}")
	for _, name := range []string{"flagged", "unflagged"} {
		k.Patch("Service", name, "flagger", "{spec: {selector: {app: web-primary, tier: null}}}")
	}
	k.Patch(widget, "by-schema", "kubectl-edit", "{spec: {b: 1, note: mine}}")
	k.Patch(widget, "by-policy", "kubectl-edit", "{spec: {d: 1, note: mine}}")
	k.Patch(widget, "by-webhook", "kubectl-edit", "{spec: {vault: 1, note: mine}}")
	for _, name := range []string{"dropped", "kept"} {
		k.Patch(crdKind, "widgets."+name+"."+group, "operator", "{spec: {conversion: {webhook: {clientConfig: {caBundle: "+server.CABundle+", service: {namespace: b}}}}}}")
	}

	revision(true, dropped, strings.Replace(kept, "names: {", "names: {categories: [new], ", 1)+conversion)
	asked := s.Preview("--config", "helmchain:serverDryRun=true")
	e2e.AssertLine(t, asked, "/by-webhook", "spec.vault", "will give way")
	s.Config("helmchain:serverDryRun", "false")
	output := s.Up()

	e2e.AssertLine(t, output, "/by-policy", "spec.d", "will give way")
	e2e.AssertLine(t, output, "Deployment "+k.Namespace+"/web", "env[TOKEN].value", "volumeMounts[cache]", "has given way")
	for _, name := range []string{"web", "hook"} {
		assert.JSONEq(t, `[{"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "login", "key": "token", "optional": true}}}, {"name": "MINE", "value": "x"}]`,
			field(k, "Deployment", name, main+".env"), name)
		assert.Equal(t, "6", field(k, "Deployment", name, ".spec.replicas"), name)
	}
	assert.Empty(t, field(k, "Deployment", "web", main+".volumeMounts"))
	assert.JSONEq(t, `{"app": "web-primary"}`, field(k, "Service", "flagged", ".spec.selector"))
	assert.JSONEq(t, `{"app": "web", "tier": "front"}`, field(k, "Service", "unflagged", ".spec.selector"), "its canary has gone")
	assert.JSONEq(t, `{"a": 1, "note": "mine"}`, field(k, widget, "by-schema", ".spec"))
	assert.JSONEq(t, `{"acme": 1, "note": "mine"}`, field(k, widget, "by-webhook", ".spec"))
	assert.JSONEq(t, `{"c": 1, "note": "mine"}`, field(k, widget, "by-policy", ".spec"))
	assert.JSONEq(t, `{"strategy": "None"}`, field(k, crdKind, "widgets.dropped."+group, ".spec.conversion"))
	assert.Equal(t, "new", field(k, crdKind, "widgets.kept."+group, ".spec.names.categories[0]"))
	assert.Equal(t, "b", field(k, crdKind, "widgets.kept."+group, ".spec.conversion.webhook.clientConfig.service.namespace"))
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")

	// A fault of the chart's own costs nobody a field.
	s.Chart("app", map[string]string{"templates/wrong.yaml": e2e.Widget(group, "by-webhook", "{acme: 1, vault: 2}")})
	assert.Contains(t, s.Fails(up...), "only one kind of issuer")
	s.Chart("app", map[string]string{"templates/wrong.yaml": e2e.Widget(group, "by-policy", "{c: 1, d: 2}")})
	assert.Contains(t, s.Fails("preview"), "either c or d")
	assert.JSONEq(t, `{"acme": 1, "note": "mine"}`, field(k, widget, "by-webhook", ".spec"))
}
