package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAChartIsADependencyOfWhatHasItAsAParent(t *testing.T) {
	k, s := start(t)
	s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), sized))
	s.Templates("app", e2e.Widget(e2e.Group(k), "child", "{size: 1}"))
	s.Resources(stack.Chart("crds", "chart: ./crds"), stack.Chart("app", "chart: ./app", `parent: "${crds}"`))
	s.Up()
	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+e2e.Group(k)))
}

// writeParts defines parts:index:Part, a component around one Chart. It is written in YAML and served by a plugin of its
// own, so the program's SDK doesn't know what is inside it.
func writeParts(s *stack.Stack) {
	s.Write("parts/PulumiPlugin.yaml", `runtime: yaml
name: parts
components:
  Part:
    inputs: {chart: {type: string}, release: {type: string}}
    resources:
      inner: {type: "`+stack.ChartType+`", properties: {chart: "${chart}", name: "${release}"}}
`)
}

func TestPackagedComponentsGiveAndTakeDependencies(t *testing.T) {
	k, s := start(t)
	crds := s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), sized))
	app := s.Templates("app", e2e.Widget(e2e.Group(k), "inside", "{size: 1}"))
	writeParts(s)
	program := func(options ...string) {
		s.Program("packages: {parts: ./parts}\nresources:\n" + stack.Declare("parts:index:Part", "first", "release: crds, chart: "+crds) +
			stack.Declare("parts:index:Part", "second", "release: app, chart: "+app, options...))
	}
	program()
	assert.Contains(t, s.Fails("preview", "--parallel", "1"), "nothing provides")
	program(stack.DependsOn("first"))
	s.Up()
	assert.NotNil(t, k.Get("widgets."+e2e.Group(k), "inside"))
}
