package lifecycle

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const randomSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: token}\nstringData: {token: {{ randAlphaNum 16 | quote }} }"

func TestRefreshFindsEditsAndDeletionsAndUpRepairsThemWithoutARevision(t *testing.T) {
	k, s := shared.New(t)
	crd := define(k, "deleted")
	s.Chart("app", shipping("app", "1.0.0", crd.with("size"), e2e.Widget(crd.group, "instance", "{size: big}"),
		e2e.ConfigMap("edited", "{color: red, size: big}"), e2e.ConfigMap("untouched", "{a: b}"),
		e2e.Deployment("web", ""), randomSecret, hook("pre-upgrade", ""), hook("post-upgrade", "")))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)
	token, web := field(k, "Secret", "token", ".data.token"), uid(t, k, "Deployment", "web")
	k.Patch("ConfigMap", "edited", "kubectl-edit", "{data: {color: blue, size: null, note: theirs}}")
	k.Apply("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: main, image: hotfix}]}}}}")
	k.Patch("Deployment", "web", "kubectl", "{spec: {replicas: 0}}", "scale")
	k.Delete("Secret", "token")
	k.Delete("CustomResourceDefinition", crd.name())
	k.WaitFor("CustomResourceDefinition", crd.name(), cluster.Gone)
	before := len(writes(k))

	s.Refresh("--skip-preview")
	assert.Empty(t, writes(k)[before:], "a refresh only reads")
	drift := fmt.Sprint(s.State().Find("helmchain:index:Release", "app").Outputs["drift"])
	for _, text := range []string{"/edited", "data.color", "data.size", "/web", "image", "spec.replicas", "/token", crd.name(), "/instance"} {
		assert.Contains(t, drift, text)
	}
	assert.NotContains(t, drift, "untouched")
	assert.NotContains(t, drift, "note")

	output := s.Up()
	assert.Contains(t, output, "drift: Secret "+k.Namespace+"/token was deleted")
	assert.Contains(t, output, "drift: ConfigMap "+k.Namespace+"/edited changed at data.color, data.size")
	assert.JSONEq(t, `{"color": "red", "size": "big", "note": "theirs"}`, field(k, "ConfigMap", "edited", ".data"))
	assert.Equal(t, "example.invalid/app", field(k, "Deployment", "web", ".spec.template.spec.containers[0].image"))
	assert.Equal(t, "1", field(k, "Deployment", "web", ".status.readyReplicas"))
	assert.Equal(t, "big", field(k, crd.name(), "instance", ".spec.size"))
	assert.Equal(t, web, uid(t, k, "Deployment", "web"))
	assert.Equal(t, token, field(k, "Secret", "token", ".data.token"), "a new render would give another")
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
	assert.Empty(t, k.List("Job", ""))
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")
}

func TestManualHelmRollbackAndUpgradeArePutRightByAnUpgrade(t *testing.T) {
	k, s := shared.New(t)
	folder := s.Chart("app", templates(e2e.ConfigMap(own+"config", `{color: "{{ .Values.color }}"}`),
		when(".Values.extra", e2e.ConfigMap(own+"extra", "{}"))))
	program := func(color string) {
		s.Resources(stack.Chart("rolled", "chart: ./app, values: {color: "+color+"}, namespace: "+k.Namespace),
			stack.Chart("upgraded", "chart: ./app, values: {color: blue}, namespace: "+k.Namespace))
	}
	program("red")
	s.Must(up...)
	program("blue")
	s.Must(up...)
	s.Helm(3, "rollback", "rolled", "1", "--namespace", k.Namespace)
	s.Helm(4, "upgrade", "upgraded", folder, "--namespace", k.Namespace, "--set", "color=green,extra=true")
	require.Equal(t, "red", field(k, "ConfigMap", "rolled-config", ".data.color"))

	output := s.Up("--skip-preview", "--refresh")

	assert.Contains(t, output, "revision 3 was made by another tool")
	assert.Contains(t, output, "revision 2 was made by another tool")
	assert.Equal(t, []string{"1 superseded", "2 superseded", "3 superseded", "4 deployed"}, history(k, "rolled"))
	assert.Equal(t, []string{"1 superseded", "2 superseded", "3 deployed"}, history(k, "upgraded"))
	assert.Equal(t, "blue", field(k, "ConfigMap", "rolled-config", ".data.color"))
	assert.Equal(t, "blue", field(k, "ConfigMap", "upgraded-config", ".data.color"))
	assert.Nil(t, k.Get("ConfigMap", "upgraded-extra"))
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")
}

// normalised is stored differently from how it is written: with defaults, canonical quantities and no empty fields.
const normalised = `apiVersion: apps/v1
kind: Deployment
metadata: {name: normalised, labels: null, creationTimestamp: null}
spec:
  selector: {matchLabels: {app: normalised}}
  template:
    metadata: {labels: {app: normalised}, annotations: {}}
    spec:
      hostNetwork: false
      tolerations: []
      containers:
        - name: main
          image: example.invalid/app
          env: [{name: EMPTY, value: ""}]
          ports: [{containerPort: 80}]
          resources: {requests: {cpu: 0.5, memory: 1024Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: normalised}
spec: {clusterIP: "", ports: [{port: 80}]}`

// webhook covers a group that nobody serves, so it is never called.
const webhook = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: {{ .Release.Namespace }} }
webhooks:
  - name: check.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig: {caBundle: Cg==, service: {name: normalised, namespace: {{ .Release.Namespace }} }}
    rules: [{apiGroups: [unserved.example.com], apiVersions: [v1], operations: [CREATE], resources: [things]}]`

func TestChangesByControllersDefaultsAndExemptPathsAreNotDrift(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(normalised, webhook, e2e.Deployment("scaled", ""),
		e2e.ConfigMap("tuned", "{limit-a: low, limit-b: low, color: red}"), e2e.ConfigMap("optional", "{}")))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+
		`, ignoreDrift: [{kind: ConfigMap, name: tuned, paths: ["data.limit-*"]}, {kind: ConfigMap, name: optional}]`))
	s.Must(up...)

	const hooks = "ValidatingWebhookConfiguration"
	k.Merge(hooks, k.Namespace, "cainjector", `{webhooks: [{name: check.example.com, clientConfig: {caBundle: Y2E=}}]}`)
	k.Merge(hooks, k.Namespace, "pilot-discovery", "{webhooks: [{name: check.example.com, failurePolicy: Fail}]}")
	k.Patch("Deployment", "scaled", "kube-controller-manager", "{spec: {replicas: 2}}", "scale")
	k.Patch("ConfigMap", "tuned", "kubectl-edit", "{data: {limit-a: high, limit-b: null}}")
	k.Delete("ConfigMap", "optional")
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")

	// Repairing real drift in the same objects leaves those changes alone.
	k.Merge(hooks, k.Namespace, "kubectl-edit", "{webhooks: [{name: check.example.com, sideEffects: NoneOnDryRun}]}")
	k.Merge("Deployment", "scaled", "kubectl-set", "{spec: {template: {spec: {containers: [{name: main, image: hotfix}]}}}}")
	k.Patch("ConfigMap", "tuned", "kubectl-edit", "{data: {color: blue}}")
	s.Up("--skip-preview", "--refresh")

	assert.Equal(t, "None", field(k, hooks, k.Namespace, ".webhooks[0].sideEffects"))
	assert.Equal(t, "Fail", field(k, hooks, k.Namespace, ".webhooks[0].failurePolicy"))
	assert.Equal(t, "Y2E=", field(k, hooks, k.Namespace, ".webhooks[0].clientConfig.caBundle"))
	assert.Equal(t, "example.invalid/app", field(k, "Deployment", "scaled", ".spec.template.spec.containers[0].image"))
	assert.Equal(t, "2", field(k, "Deployment", "scaled", ".spec.replicas"))
	assert.JSONEq(t, `{"limit-a": "high", "color": "red"}`, field(k, "ConfigMap", "tuned", ".data"))
	assert.Nil(t, k.Get("ConfigMap", "optional"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
}
