package review_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestTheExamplePackSeesTheObjectsOfThoseWhoOptIn(t *testing.T) {
	k, s := start(t)
	pack := "--policy-pack=" + filepath.Join(t.TempDir(), "pack")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags", "-s -w", "-o", pack[len("--policy-pack="):], "../../../examples/policy").CombinedOutput()
	require.NoError(t, err, string(output))
	const violation = "A Deployment has an image that may move"
	s.Templates("clock", e2e.ConfigMap("clock", "{}"))
	s.Templates("app", withImage(e2e.Deployment("web", ""), "example.invalid/app:{{ .Values.tag }}"), e2e.ConfigMap("random", "{token: {{ randAlpha 9 }}, text: only-in-the-chart}"))

	s.Resources(stack.Chart("app", "chart: ./app, values: {tag: latest}"))
	assert.Contains(t, s.Fails("preview", pack), "set helmchain:policyObjects")
	s.Up("--skip-preview")
	assert.NotContains(t, s.Stdout("stack", "export", "--show-secrets"), "only-in-the-chart")

	s.Config("helmchain:policyObjects", "true")
	assert.Contains(t, s.Fails("preview", pack), violation, "a release that doesn't change is checked too")
	s.Resources(stack.Chart("app", "chart: ./app, values: {tag: v1}"))
	assert.NotContains(t, s.Preview(pack, "--diff", "--save-plan", "plan.json"), "only-in-the-chart")
	s.Up(pack, "--skip-preview", "--plan", "plan.json")
	assert.NotContains(t, s.Saved().Text, "only-in-the-chart")
	s.Preview(pack, "--expect-no-changes")

	// An unknown value that decides about one object hides no other.
	s.Templates("guarded", withImage(e2e.Deployment("guarded", ""), "example.invalid/app:latest"), e2e.When(".Values.at", e2e.ConfigMap("guarded", "{}")))
	s.Resources(
		stack.Chart("app", "chart: ./app, values: {tag: v1}"),
		stack.Chart("clock", "chart: ./clock"),
		stack.Chart("guarded", `chart: ./guarded, values: {at: "${clock.lastApplied}"}`))
	assert.Contains(t, s.Fails("preview", pack), violation)

	// An image that only the update knows is refused before it is written.
	s.Resources(
		stack.Chart("clock", "chart: ./clock, exports: {tag: {kind: ConfigMap, name: clock, jsonPath: .data.tag}}"),
		stack.Chart("app", `chart: ./app, values: {tag: "${clock.exported.tag}"}`))
	s.Templates("clock", e2e.ConfigMap("clock", "{tag: latest}"))
	s.Preview(pack)
	assert.Contains(t, s.Fails("up", "--skip-preview", pack), violation)
	assert.Equal(t, int64(2), k.Get("Deployment", "web").GetGeneration())
}

func TestAPlanFitsObjectsThatOnlyTheUpdateKnows(t *testing.T) {
	_, s := start(t)
	s.Templates("base", "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 80}]}}")
	s.Templates("looking", e2e.ConfigMap("looking", `{ip: "{{ dig "spec" "clusterIP" "none" (lookup "v1" "Service" .Release.Namespace "db") }}"}`))
	s.Templates("guarded", e2e.ConfigMap("fixed", "{}"), e2e.When(".Values.at", e2e.ConfigMap("guarded", "{}")))
	s.Templates("field", e2e.ConfigMap("field", `{at: "{{ .Values.at }}"}`))
	s.Templates("app", e2e.Job("m-{{ randAlpha 5 | lower }}", `{helm.sh/hook: pre-install, stamp: "{{ randAlpha 8 }}"}`, ""))
	s.Config("helmchain:policyObjects", "true")
	const at = `at: "${base.lastApplied}"`
	s.Resources(
		stack.Chart("base", "chart: ./base"),
		stack.Chart("looking", "chart: ./looking", stack.DependsOn("base")),
		stack.Chart("guarded", "chart: ./guarded, values: {"+at+"}"),
		stack.Chart("field", "chart: ./field, values: {"+at+"}"),
		stack.Chart("app", "chart: ./app"))
	planned := s.Report("preview", "--save-plan", "plan.json")
	assert.Contains(t, planned.Said("looking"), "policies don't see")
	assert.NotContains(t, planned.Said("app"), "policies don't see")
	s.Up("--skip-preview", "--plan", "plan.json")
}

func TestAStrictUpdateFitsObjectsThatItsPreviewDidNotKnow(t *testing.T) {
	k, s := start(t)
	s.Templates("clock", e2e.ConfigMap("clock", "{}"))
	s.Templates("guarded", e2e.ConfigMap("fixed", "{}"), e2e.When(".Values.at", e2e.ConfigMap("one", "{}"), e2e.ConfigMap("two", "{}")),
		`{apiVersion: v1, kind: Secret, metadata: {name: stamp}, stringData: {at: "{{ .Values.at }}"}}`)
	s.Resources(
		stack.Provider("checked", "policyObjects: true"),
		stack.Chart("clock", "chart: ./clock"),
		stack.Chart("guarded", `chart: ./guarded, values: {at: "${clock.lastApplied}"}`, stack.Using("checked")))
	s.Up("--strict")
	assert.NotNil(t, k.Get("ConfigMap", "two"))
	assert.Contains(t, s.Saved().Find(stack.ReleaseType, "guarded").Inputs, "renderedObjects", "policies see them in the update")
}
