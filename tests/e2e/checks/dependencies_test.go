package checks_test

import (
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func has(api string) string { return `(.Capabilities.APIVersions.Has "` + api + `")` }

func TestAFailedCRDCheckNamesTheAPIsAndTheChartThatBringsThem(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("other", e2e.WidgetCRD("other."+group, e2e.AnySpec))
	optional := e2e.When(has("other."+group+"/v1"), e2e.ConfigMap("optional", "{}"))
	for asked, template := range map[string]string{
		group + "/v1":        e2e.When("not "+has(group+"/v1"), `{{ fail "install the definitions first" }}`),
		group + "/v1/Widget": e2e.Widget(group, "mine", "{}"),
		"widgets." + group:   e2e.When(`not (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "widgets.`+group+`")`, `{{ fail "not yet" }}`),
	} {
		s.Templates("app", optional, template)
		s.Resources(
			stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
			stack.Chart("other", "chart: ./other, namespace: "+k.Namespace),
			stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
		output := s.Fails("preview")
		e2e.AssertLine(t, output, "The chart asks for "+asked+", which")
		e2e.AssertLine(t, output, "Chart crds of this program brings "+asked+": add it to dependsOn")
		e2e.AssertNoLine(t, output, "Chart other of this program")
	}

	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "The chart asks for")
	e2e.AssertNoLine(t, output, "of this program brings")
}

func TestAChartThatRendersDifferentlyWithAStrangersAPIsIsARace(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("app", e2e.ConfigMap("app", "{a: '{{ .Values.a }}'}"), e2e.When(has(group+"/v1"), e2e.Widget(group, "monitor", "{}")))
	// It names the API and has a random field, but renders the same either way.
	s.Templates("steady", e2e.ConfigMap("steady", "{api: "+group+"/v1, token: '{{ randAlpha 8 }}'}"))
	const race = "Chart app renders differently with the APIs of Chart crds"

	s.Resources(
		stack.Provider("own", ""),
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace, stack.Using("own")),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace),
		stack.Chart("steady", "chart: ./steady, namespace: "+k.Namespace))
	output := s.Preview()
	e2e.AssertLine(t, output, "warning", race, group, "[dependencies]")
	e2e.AssertNoLine(t, output, "Chart steady renders")

	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace, stack.DependsOn("app")),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	e2e.AssertNoLine(t, s.Preview(), race)
	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("crds")))
	e2e.AssertNoLine(t, s.Up(), race)

	// The cluster has the API by now, and a new one would not.
	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, values: {a: two}, namespace: "+k.Namespace))
	e2e.AssertLine(t, s.Preview(), race)
	s.Config("helmchain:skipChecks", `["dependencies"]`)
	e2e.AssertNoLine(t, s.Preview(), race)
}
