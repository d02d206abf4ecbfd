package platform

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAnExportFollowsWhatADependencyChanges(t *testing.T) {
	t.Parallel()
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{Peer: true, Kubeconfig: kubeconfig(k)})
	k.Apply(e2e.ConfigMap("first", "{password: once}"))
	s.Templates("app", settings)
	program := func(colour, shade string) {
		s.Resources(stack.Chart("base", "chart: ./app, values: {colour: "+colour+"}"),
			stack.Declare("kubernetes:core/v1:ConfigMap", "plain", "metadata: {name: plain}, data: {shade: "+shade+"}"),
			stack.Chart("reader", `chart: ./app, values: {colour: own}, exports: {
      colour: {kind: ConfigMap, name: base, jsonPath: .data.colour}, shade: {kind: ConfigMap, name: plain, jsonPath: .data.shade},
      own: {kind: ConfigMap, name: reader, jsonPath: .data.colour}, first: {kind: ConfigMap, name: first, jsonPath: .data.password}}`,
				stack.DependsOn("base", "plain")),
			stack.Chart("user", `chart: ./app, values: {colour: "${reader.exported.shade} ${reader.exported.colour}"}`))
	}
	program("red", "dark")
	s.Up("--skip-preview")
	s.Unchanged()

	s.Env("PULUMI_EXPERIMENTAL", "true")
	for _, next := range [][2]string{{"blue", "dark"}, {"blue", "light"}} {
		program(next[0], next[1])
		assert.Contains(t, s.Preview("--save-plan", "plan.json"), "a dependency may change exports")
		s.Up("--skip-preview", "--plan", "plan.json")
		assert.Equal(t, next[1]+" "+next[0], data(k, "user", "colour"))
	}

	// The update that changes the dependency need not be the one that gets to the export.
	k.Patch("ConfigMap", "reader", "kubectl", "{data: {colour: hotfix}}")
	program("green", "light")
	s.Up("--skip-preview", "--target", "**Chart**::base")
	assert.Contains(t, s.Up(), "exports are out of date: colour")
	assert.Equal(t, "light green", data(k, "user", "colour"))
	assert.Equal(t, firstRevision, stack.History(k, "reader"))
	assert.Equal(t, "hotfix", data(k, "reader", "colour"), "only a refresh looks for drift")
	s.Up("--skip-preview", "--refresh")
	assert.Equal(t, "own", data(k, "reader", "colour"))

	k.Patch("ConfigMap", "reader", "kubectl", "{data: {colour: drifted}}")
	k.Delete("ConfigMap", "first")
	assert.Contains(t, s.Unchanged(), "the export first keeps its last value")
}

func TestAnExportWaitsForTheStatusOfThePresentGeneration(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	k.Apply(e2e.WidgetCRD(group, sized))
	s.Templates("app", e2e.Widget(group, "db", "{size: {{ .Values.size }} }"))
	up := func(size int, waitsFor, more string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, values: {size: %d}, expectedApis: [%s/v1], %s"+
			"exports: {url: {kind: Widget, group: %[2]s, name: db, jsonPath: .status.url}}", size, group, more)), "outputs: {url: '${app.exported.url}'}\n")
		run := s.Start("up", "--skip-preview")
		run.WaitFor(waitsFor)
		k.Patch("widgets."+group, "db", "operator", fmt.Sprintf("{status: {observedGeneration: %d, url: db-%[1]d}}", size), "status")
		run.Succeeds()
		assert.Equal(t, fmt.Sprint("db-", size), s.Outputs()["url"])
	}
	up(1, "has nothing at .status.url", "")
	up(2, "waiting for the export url: the status of Widget", "")
	up(3, "its .status.url is about an earlier generation", "readiness: [{kind: Widget, jsonPath: .status.url}], ")
}
