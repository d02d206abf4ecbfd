package preview_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// unknown is a time that a preview doesn't know when the clock is new or has ticked.
const unknown = "${clock.lastApplied}"

func clock(k *cluster.Kube, s *stack.Stack, tick int) string {
	s.Templates("clock", e2e.ConfigMap("clock", "{}"))
	return stack.Chart("clock", "chart: ./clock, values: {tick: "+strconv.Itoa(tick)+"}, namespace: "+k.Namespace)
}

// knownLater is text, but only once the clock's time is known.
func knownLater(text string) string {
	return "{fn::select: [0, {fn::split: ['|', '" + text + "|" + unknown + "']}]}"
}

// unknownKubeconfig works once it is known, and is new on each tick, since the time is in a comment.
func unknownKubeconfig(k *cluster.Kube) string {
	return strconv.Quote(k.Kubeconfig() + "# " + unknown + "\n")
}

func TestUnknownValuesPlanACreateOrAnUpdateThatUpKeepsTo(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	// Any stand-in for the time breaks the schema, the template's own check or the Widget's format.
	stamped := "{type: object, properties: {at: {type: string, format: date-time}, size: {type: integer}}}"
	s.Chart("operator", files{
		"values.schema.json":    `{"properties": {"at": {"type": "string", "pattern": "^2"}}}`,
		"templates/crd.yaml":    e2e.WidgetCRD(group, stamped),
		"templates/widget.yaml": e2e.Widget(group, "own", "{at: '{{ .Values.at }}'}"),
		"templates/list.yaml":   e2e.ConfigMap("list", "{at: '{{ (first .Values.nested.list).at }}'}"),
	})
	s.Chart("guarded", files{
		"crds/widgets.yaml":    e2e.WidgetCRD("guarded."+group, sizedSpec),
		"templates/check.yaml": `{{ if not (hasPrefix "2" .Values.at) }}{{ fail "at is not a time" }}{{ end }}`,
	})
	s.Templates("user", needs(group+"/v1/Widget"), needs("guarded."+group+"/v1/Widget"),
		e2e.Widget(group, "user", "{size: {{ .Values.size }} }"))

	s.Templates("blank", e2e.ConfigMap("{{ .Release.Name }}", `{at: '{{ required "at is required" .Values.at }}'}`))
	deploy := func(tick int, size string) {
		s.Resources(
			clock(k, s, tick),
			stack.Chart("unknown-file", "chart: ./blank, valueYamlFiles: [{fn::stringAsset: 'at: "+unknown+"'}], namespace: "+k.Namespace),
			stack.Chart("unknown-chart", "chart: "+knownLater("./blank")+", values: {at: noon}, namespace: "+k.Namespace),
			stack.Chart("operator", "chart: ./operator, values: {at: '"+unknown+"', nested: {list: [{at: '"+unknown+"'}]}}, namespace: "+k.Namespace),
			stack.Chart("guarded", "chart: ./guarded, values: {at: '"+unknown+"'}, namespace: "+k.Namespace),
			stack.Chart("user", "chart: ./user, values: {size: "+size+"}, namespace: "+k.Namespace, stack.DependsOn("operator", "guarded")))
	}

	deploy(1, "big")
	e2e.AssertLine(t, fails(t, s).errors("user"), "Widget "+k.Namespace+"/user: spec.size:")

	deploy(1, "1")
	d := passes(t, s, "--save-plan", "plan.json")
	assert.Equal(t, map[string]string{
		"clock": "create", "operator": "create", "guarded": "create", "unknown-file": "create", "unknown-chart": "create", "user": "create",
	}, d.releases())
	e2e.AssertLine(t, d.unchecked("operator"), "values.schema.json", "unknown inputs: at, nested.list")
	e2e.AssertLine(t, d.unchecked("guarded"), "the whole chart", "unknown inputs")
	e2e.AssertLine(t, d.unchecked("unknown-file"), "unknown inputs")
	e2e.AssertLine(t, d.unchecked("unknown-chart"), "the whole chart")
	assert.Equal(t, "the namespaces, policies and quotas that guarded may bring", strings.TrimSpace(d.unchecked("user")))
	s.Up("--skip-preview", "--plan", "plan.json")
	at := field(t, k, "widgets."+group, "own", "spec", "at")
	assert.Regexp(t, `^\d{4}-`, at)
	assert.Equal(t, at, field(t, k, "ConfigMap", "list", "data", "at"))

	deploy(2, "1")
	d = passes(t, s, "--save-plan", "plan.json")
	assert.Equal(t, map[string]string{
		"clock": "update", "operator": "update", "guarded": "update", "unknown-file": "update", "unknown-chart": "update", "user": "same",
	}, d.releases())
	e2e.AssertLine(t, d.infos("operator"), "spec.at:", "=> (unknown)")
	s.Up("--skip-preview", "--plan", "plan.json")
	assert.NotEqual(t, at, field(t, k, "ConfigMap", "list", "data", "at"))
}

func TestPlanMadeOfflineHoldsAndRefusesAnEditedChart(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), sizedSpec), e2e.ConfigMap("random", "{token: '{{ randAlpha 8 }}'}"))
	s.Templates("app", e2e.Widget(e2e.Group(k), "app", "{size: 1}"))
	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("crds")))
	s.Kubeconfig("")
	passes(t, s, "--save-plan", "plan.json")
	s.Kubeconfig(k.Kubeconfig())

	s.Templates("app", e2e.Widget(e2e.Group(k), "app", "{size: 2}"))
	e2e.AssertLine(t, s.Fails("up", "--skip-preview", "--plan", "plan.json"), "Release::app violates plan", "chartDigest")
	assert.NotNil(t, k.Get("ConfigMap", "random"), "the chart that kept to the plan is installed")
	assert.Nil(t, k.Get("widgets."+e2e.Group(k), "app"))
}

func TestUnknownChartKubeconfigIsCheckedOfflineAndReplacesNothing(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), sizedSpec))
	s.Templates("app", needs(e2e.Group(k)+"/v1/Widget"), e2e.Widget(e2e.Group(k), "app", "{size: {{ .Values.size }} }"))
	deploy := func(tick int, size string) {
		s.Resources(
			clock(k, s, tick),
			stack.Chart("crds", "chart: ./crds, kubeconfig: "+unknownKubeconfig(k)+", namespace: "+k.Namespace),
			stack.Chart("app", "chart: ./app, kubeconfig: "+unknownKubeconfig(k)+", values: {size: "+size+"}, namespace: "+k.Namespace, stack.DependsOn("crds")))
	}

	deploy(1, "big")
	d := fails(t, s)
	e2e.AssertLine(t, d.errors("app"), "Widget "+k.Namespace+"/app: spec.size:")
	e2e.AssertLine(t, d.messages("", ""), "offline", "kubeconfig")

	deploy(1, "1")
	s.Up()
	installed := k.Get("widgets."+e2e.Group(k), "app")
	require.NotNil(t, installed)

	deploy(2, "1")
	for name, steps := range passes(t, s, "--save-plan", "plan.json").releases() {
		assert.Contains(t, []string{"same", "update"}, steps, name)
	}
	s.Up("--skip-preview", "--plan", "plan.json")
	assert.EqualValues(t, installed.GetUID(), field(t, k, "widgets."+e2e.Group(k), "app", "metadata", "uid"))
	assert.Len(t, k.List("Secret", "owner=helm,name=app"), 1, "a new kubeconfig for the same cluster makes no revision")
}

func TestUnknownProviderKubeconfigPreviewsNoDeletes(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", e2e.ConfigMap("app", "{}"))
	deploy := func(tick int) {
		s.Resources(
			clock(k, s, tick),
			stack.Provider("late", "kubeconfig: "+unknownKubeconfig(k)),
			stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.Using("late")))
	}
	deploy(1)
	s.Up()
	uid := field(t, k, "ConfigMap", "app", "metadata", "uid")

	deploy(2)
	d := passes(t, s)
	assert.Equal(t, map[string]string{"clock": "update", "app": "same"}, d.releases())
	for _, step := range d.Steps {
		assert.Contains(t, []string{"same", "update"}, step.Op, step.URN)
	}
	e2e.AssertLine(t, d.warnings(""), "config is not known yet")

	s.Up("--skip-preview")
	assert.Equal(t, uid, field(t, k, "ConfigMap", "app", "metadata", "uid"))
}

func TestReplacingADependencyDoesNotReplaceAChartNamedAfterItsOutputs(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("base", e2e.ConfigMap("{{ .Release.Name }}", "{}"))
	s.Templates("app", e2e.ConfigMap("app", "{}"))
	app := stack.Chart("app", "chart: ./app, namespace: '${base.status.namespace}', name: 'on-${base.status.chart}'")
	s.Resources(stack.Chart("base", "chart: ./base, name: first, namespace: "+k.Namespace), app)
	s.Up()
	uid := field(t, k, "ConfigMap", "app", "metadata", "uid")

	s.Resources(stack.Chart("base", "chart: ./base, name: second, namespace: "+k.Namespace), app)
	planned := passes(t, s).releases()
	assert.Contains(t, planned["base"], "replace")
	assert.Contains(t, []string{"same", "update"}, planned["app"])

	s.Up("--skip-preview")
	assert.Nil(t, k.Get("ConfigMap", "first"))
	assert.Equal(t, uid, field(t, k, "ConfigMap", "app", "metadata", "uid"))
}
