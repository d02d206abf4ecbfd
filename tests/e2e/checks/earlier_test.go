package checks_test

import (
	"fmt"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

func TestServerDryRunRefusesNothingForAnEarlierObjectOfTheChart(t *testing.T) {
	k, s := shared.New(t)
	if k.OlderThan("1.30") {
		t.Skip("there are no admission policies")
	}
	// The policy's params, and what the webhook looks for, come with the chart.
	k.Apply(fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]}
  validations: [{expression: "object.metadata.name in params.data"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec:
  policyName: %[1]s
  validationActions: [Deny]
  paramRef: {name: allowed, parameterNotFoundAction: Deny}
  matchResources: {objectSelector: {matchLabels: {test: %[1]s}}}`, k.Namespace))
	t.Cleanup(func() { k.Delete("ValidatingAdmissionPolicyBinding", k.Namespace) })
	startWebhook(t, k, "Validating", "deployments", func(r webhook.Review) webhook.Verdict {
		if cluster.Field(r.Object, ".spec.template.spec.hostNetwork") == "true" {
			return webhook.Verdict{Deny: "not on the host's network"}
		}
		if name := cluster.Field(r.Object, ".spec.template.spec.volumes[0].configMap.name"); name != "" && k.Get("ConfigMap", name) == nil {
			return webhook.Verdict{Deny: "its settings are missing"}
		}
		return webhook.Verdict{}
	})
	chart := func(mounted string, more ...string) {
		s.Templates("app", e2e.ConfigMap("allowed", "{web: ok}"), e2e.ConfigMap("settings", "{}"),
			"{apiVersion: v1, kind: Service, metadata: {name: web, labels: {test: "+k.Namespace+"}}, spec: {ports: [{port: 80}]}}",
			e2e.InPod(e2e.Deployment("web", ""), "volumes: [{name: settings, configMap: {name: "+mounted+"}}]"), e2e.Documents(more...))
	}
	s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, namespace: "+k.Namespace), config("serverDryRun", "true"))

	chart("setings", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: agent}}",
		e2e.InPod(e2e.InPod(e2e.Deployment("agent", ""), "serviceAccountName: agent"), "hostNetwork: true"))
	twin := s.Fails("preview")
	e2e.AssertLine(t, twin, "Deployment "+k.Namespace+"/agent", "not on the host's network [serverDryRun]")
	e2e.AssertLine(t, twin, "Deployment "+k.Namespace+"/web", "its settings are missing [serverDryRun]")
	e2e.AssertLine(t, twin, "warning", "Service "+k.Namespace+"/web", "unless ConfigMap "+k.Namespace+"/allowed")

	chart("settings")
	e2e.AssertLine(t, s.Up(), "warning", "Deployment "+k.Namespace+"/web", "unless ConfigMap "+k.Namespace+"/settings")
}
