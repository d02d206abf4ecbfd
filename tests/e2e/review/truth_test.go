package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestTheRevertOfAFailedUpgradeShowsWhatItChanges(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}"}`), e2e.When(`eq .Values.colour "blue"`,
		e2e.ConfigMap("extra", "{}"), e2e.Job("check", "{helm.sh/hook: post-upgrade}", "fail")))
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: red}"))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}"))
	s.Fails("up", "--skip-preview")

	retry := said(s)
	e2e.AssertLine(t, retry, "no object changes, 1 hook to run")
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: red}"))
	revert := said(s)
	e2e.AssertLine(t, revert, "upgrade app", "1 to change, 1 to remove")
	e2e.AssertLine(t, revert, "~ ConfigMap "+k.Namespace+"/settings", `data.colour: "blue" => "red"`)
	e2e.AssertLine(t, revert, "- ConfigMap "+k.Namespace+"/extra")
	assert.NotContains(t, revert, "put back")

	s.Config("helmchain:previewMode", "offline")
	e2e.AssertLine(t, said(s), `data.colour: "blue" => "red"`)
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}"))
	assert.NotContains(t, said(s), "no object changes", "offline, nothing shows how far the upgrade got")
}

func TestAHandEditIsShownOnlyIfItIsPutBack(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}", size: small, shape: round}`), e2e.Deployment("web", ""))
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: red}"))
	s.Up("--skip-preview")
	k.Merge("ConfigMap", "settings", "kubectl-edit", `{"data": {"size": "large", "shape": null, "note": "mine"}}`)
	k.Patch("Deployment", "web", "kubectl-set", `{"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "example.invalid/app:hotfix"}]}}}}`)

	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}"))
	shown := said(s)
	e2e.AssertLine(t, shown, `data.size: "large" => "small" (put back)`)
	e2e.AssertLine(t, shown, `data.shape: (none) => "round" (put back)`)
	e2e.AssertLine(t, shown, `data.colour: "red" => "blue"`)
	e2e.AssertNoLine(t, shown, "data.colour", "put back")
	e2e.AssertLine(t, shown, "image: example.invalid/app:hotfix => example.invalid/app")
	e2e.AssertLine(t, shown, "restart: Deployment "+k.Namespace+"/web")
	assert.NotContains(t, shown, "data.note")

	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: red}"))
	e2e.AssertLine(t, said(s, "--refresh"), `data.size: "large" => "small" (put back)`)
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}"))
	s.Up("--skip-preview")
	assert.Equal(t, "small mine", cluster.Field(k.Get("ConfigMap", "settings"), ".data.size")+" "+cluster.Field(k.Get("ConfigMap", "settings"), ".data.note"))
}

func TestWhatTheServerFillsInOrDropsIsNoChange(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	set := strings.NewReplacer("kind: Deployment", "kind: StatefulSet", "  replicas: 1", `  replicas: 1
  serviceName: db
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]`).Replace(e2e.Deployment("db", ""))
	s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}"}`),
		e2e.InContainer(set, "misspelt: true, env: [{name: EMPTY, value: ''}], resources: {limits: {cpu: 0.5}}"),
		"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: db}, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}",
		e2e.WidgetCRD(group, "{type: object, properties: {parts: {type: array, items: {type: object, properties: {id: {type: integer}, size: {type: integer, default: 1}}}}}}"),
		e2e.Widget(group, "w", "{parts: [{id: 1}], pruned: true}"))
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: red}"))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}"))
	shown := said(s)
	e2e.AssertLine(t, shown, "upgrade app", ": 1 to change (")
	assert.Equal(t, 1, strings.Count(shown, "~ "), shown)
}

func TestDependenciesAPIsAreSaidToChangeOnlyIfTheyDo(t *testing.T) {
	k, s := start(t)
	const claim = "the APIs of its dependencies changed"
	crd := e2e.WidgetCRD(e2e.Group(k), "{type: object, properties: { {{- .Values.field }}: {type: string}}}")
	s.Templates("crds", e2e.Annotated(crd, `version: "{{ .Values.version }}"`), e2e.ConfigMap("crds", `{note: "{{ .Values.note }}"}`))
	s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}"}`))
	s.Templates("clock", e2e.ConfigMap("clock", "{}"))
	preview := func(crds string, more ...string) string {
		s.Resources(append(more,
			stack.Chart("crds", "chart: ./crds, values: {"+crds+"}"),
			stack.Chart("app", "chart: ./app, values: {colour: blue}", stack.DependsOn("crds")))...)
		return said(s)
	}
	s.Resources(
		stack.Chart("crds", "chart: ./crds, values: {field: a, version: 1}"),
		stack.Chart("app", "chart: ./app, values: {colour: red}", stack.DependsOn("crds")))
	s.Up("--skip-preview")

	assert.Contains(t, preview("field: b, version: 1"), claim)
	e2e.AssertLine(t, preview("field: a, version: 2"), "updating because: values changed: colour")
	assert.NotContains(t, preview(`field: a, version: 1, note: "${clock.lastApplied}"`, stack.Chart("clock", "chart: ./clock")), claim)
}
