package lifecycle

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const crdKind = "CustomResourceDefinition"

func denyAll(name string) string {
	return "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata:\n  name: " + name + "\nspec: {podSelector: {}, policyTypes: [Ingress], ingress: []}"
}

func TestRefreshReportsEveryChangeWithItsAuthorInTemplatesHooksAndCRDs(t *testing.T) {
	k, s := shared.New(t)
	crd := define(k, "edited")
	// The server drops spec.version, which must never pass for drift.
	definition := strings.Replace(crd.with("size"), "names: {", "version: v1\n  names: {shortNames: [wd], ", 1)
	web := e2e.InPod(e2e.Deployment("web", ""), "automountServiceAccountToken: false")
	folder := s.Chart("app", shipping("app", "1.0.0", definition, denyAll("deny"), web, e2e.ConfigMap("settings", `{a: b, v: "{{ .Values.v }}"}`),
		annotated(denyAll("hooked"), `helm.sh/hook: "pre-install,pre-upgrade", helm.sh/resource-policy: keep`)))
	program := func(v int) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, values: {v: %d}, namespace: %s", v, k.Namespace)))
	}
	const pod = ".spec.template.spec"
	edit := func() {
		k.Patch("NetworkPolicy", "deny", "kubectl-edit", "{spec: {ingress: [{}], podSelector: {matchLabels: {a: b}}}}")
		k.Patch("NetworkPolicy", "hooked", "kubectl-patch", "{spec: {ingress: [{}]}}")
		k.Merge("Deployment", "web", "OpenAPI-Generator", "{spec: {template: {spec: {automountServiceAccountToken: null, containers: [{name: main, image: hotfix}]}}}}")
		versions, _, _ := unstructured.NestedSlice(k.Get(crdKind, crd.name()).Object, "spec", "versions")
		versions[0].(map[string]any)["served"] = false
		k.Patch(crdKind, crd.name(), "kubectl-edit", "{spec: {versions: "+asJSON(t, versions)+"}}")
	}
	isPutRight := func(when string) {
		assert.JSONEq(t, `{"podSelector": {}, "policyTypes": ["Ingress"]}`, field(k, "NetworkPolicy", "deny", ".spec"), when)
		assert.Empty(t, field(k, "NetworkPolicy", "hooked", ".spec.ingress"), when)
		assert.Equal(t, "example.invalid/app", field(k, "Deployment", "web", pod+".containers[0].image"), when)
		assert.Equal(t, "false", field(k, "Deployment", "web", pod+".automountServiceAccountToken"), when)
		assert.Equal(t, "true", field(k, crdKind, crd.name(), ".spec.versions[0].served"), when)
		assert.Equal(t, "DEBUG", field(k, "Deployment", "web", pod+".containers[0].env[*].name"), when)
		assert.Equal(t, "mine", field(k, "ConfigMap", "settings", ".data.note"), when)
		assert.Equal(t, "2", field(k, "Deployment", "web", ".spec.replicas"), when)
	}
	program(1)
	s.Must(up...)
	assert.NotContains(t, s.Up("--skip-preview", "--refresh", "--expect-no-changes"), "left as it is")

	edit()
	k.Merge("Deployment", "web", "kubectl-set", "{spec: {template: {spec: {containers: [{name: main, env: [{name: DEBUG, value: x}]}]}}}}")
	k.Patch("ConfigMap", "settings", "kubectl-edit", "{data: {note: mine}}")
	k.Patch("Deployment", "web", "keda", "{spec: {replicas: 2}}", "scale")
	output := s.Up("--refresh")
	e2e.AssertLine(t, output, "drift: NetworkPolicy "+k.Namespace+"/deny changed at spec.ingress, spec.podSelector (by kubectl-edit)")
	e2e.AssertLine(t, output, "drift: NetworkPolicy "+k.Namespace+"/hooked changed at spec.ingress (by kubectl-patch)")
	e2e.AssertLine(t, output, "drift: Deployment", "containers[main].image by OpenAPI-Generator", "automountServiceAccountToken removed")
	e2e.AssertLine(t, output, "drift: "+crdKind+" "+crd.name()+" changed at spec.versions[v1].served (by kubectl-edit)")
	e2e.AssertLine(t, output, "/web gained spec.template.spec.containers[main].env[DEBUG] (by kubectl-set)")
	e2e.AssertLine(t, output, "/settings gained data.note (by kubectl-edit)")
	e2e.AssertLine(t, output, "/web changed at spec.replicas (by keda)")
	isPutRight("by a repair")
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
	assert.Contains(t, s.Up("--skip-preview", "--refresh", "--expect-no-changes"), "gained data.note", "what is left is reported each time")

	edit()
	program(2)
	e2e.AssertLine(t, s.Up(), "served: false => true")
	isPutRight("by an upgrade")

	// A removal leaves no field manager behind.
	k.Patch(crdKind, crd.name(), "kubectl-edit", "{spec: {names: {shortNames: null}}}")
	e2e.AssertLine(t, s.Up("--skip-preview", "--refresh"), "changed at spec.names.shortNames (removed)")
	assert.Equal(t, "wd", field(k, crdKind, crd.name(), ".spec.names.shortNames[0]"))

	// `kubectl replace -f` takes the marks off too.
	edit()
	k.Patch(crdKind, crd.name(), "kubectl-replace", "{metadata: {annotations: null}}")
	output = s.Up("--skip-preview", "--refresh")
	e2e.AssertLine(t, output, crdKind+" "+crd.name()+" changed at spec.versions[v1].served (by kubectl-edit)")
	assert.Equal(t, "false", field(k, crdKind, crd.name(), ".spec.versions[0].served"))

	require.NoError(t, os.RemoveAll(folder))
	e2e.AssertLine(t, s.Refresh("--skip-preview"), "not checked for drift: "+crdKind+" "+crd.name())
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
