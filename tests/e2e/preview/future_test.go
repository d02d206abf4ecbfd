package preview_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestElementalLooksUpCRDsThatAreNotInstalledYet(t *testing.T) {
	charts := tools.Charts(t)
	k, s := shared.New(t)
	archive := filepath.Join(charts, "elemental-operator-crds-1.9.2.tgz")
	crds := func(archive string) string {
		return stack.Chart("crds", fmt.Sprintf("chart: %q, namespace: %s", archive, k.Namespace))
	}
	operator := stack.Chart("operator", fmt.Sprintf("chart: %q, namespace: %s, expectedApis: [management.cattle.io/v3]",
		filepath.Join(charts, "elemental-operator-1.9.2.tgz"), k.Namespace), stack.DependsOn("crds"))

	for _, mode := range []string{"cluster", "offline"} {
		s.Resources(crds(archive), operator, previewMode(mode))
		d := passes(t, s)
		assert.Equal(t, map[string]string{"crds": "create", "operator": "create"}, d.releases(), mode)
		e2e.AssertLine(t, d.infos("operator"), "ManagedOSVersionChannel")
	}

	older, err := loader.Load(archive)
	require.NoError(t, err)
	older.Metadata.Version, older.Metadata.AppVersion = "1.9.1", "1.9.1"
	archive, err = chartutil.Save(older, s.Dir)
	require.NoError(t, err)
	for _, mode := range []string{"cluster", "offline"} {
		s.Resources(crds(archive), operator, previewMode(mode))
		assert.Contains(t, fails(t, s).errors("operator"), "CRDs chart version must match the version of this chart", mode)
	}
}

func TestDependentsAreCheckedAgainstTheUpgradedCRD(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	crd := func(fields string, servesV2 string) files {
		text := e2e.WidgetCRD(group, "{type: object, properties: {"+fields+"}}")
		v2 := strings.NewReplacer("name: v1", "name: v2", "storage: true", "storage: false", "served: true", "served: "+servesV2)
		return templates(text + v2.Replace(text[strings.Index(text, "    - name: v1"):]))
	}
	widgetV2 := func(name, spec string) string {
		return strings.Replace(e2e.Widget(group, name, spec), "/v1", "/v2", 1)
	}
	s.Chart("crds", crd("size: {type: integer}", "false"))
	s.Templates("user", e2e.Widget(group, "user", "{size: 1}"))
	s.Templates("eager",
		e2e.ConfigMap("eager", "{}"),
		`{{ if .Capabilities.APIVersions.Has "`+group+`/v2/Widget" }}`+"\n"+widgetV2("extra", "{size: 1}")+"{{ end }}")

	s.Templates("indifferent", e2e.ConfigMap("indifferent", "{}"))
	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
		stack.Chart("user", "chart: ./user, namespace: "+k.Namespace, stack.DependsOn("crds")),
		stack.Chart("eager", "chart: ./eager, namespace: "+k.Namespace, stack.DependsOn("crds")),
		stack.Chart("indifferent", "chart: ./indifferent, namespace: "+k.Namespace, stack.DependsOn("crds")))
	s.Up("--skip-preview")
	require.Nil(t, k.Get("widgets."+group, "extra"))

	s.Chart("crds", crd("size: {type: integer}, shade: {type: string}", "true"))
	s.Templates("user", widgetV2("user", "{size: 1, shade: red}"), e2e.Widget(group, "second", "{shade: red}"))
	added := passes(t, s, "--save-plan", "plan.json")
	assert.Equal(t, map[string]string{"crds": "update", "user": "update", "eager": "update", "indifferent": "same"}, added.releases())
	assert.Empty(t, added.warnings("user"))
	e2e.AssertLine(t, added.infos("eager"), "+ Widget "+k.Namespace+"/extra")

	s.Up("--skip-preview", "--plan", "plan.json")
	assert.NotNil(t, k.Get("widgets."+group, "extra"))
	assert.Equal(t, "red", field(t, k, "widgets."+group, "user", "spec", "shade"))

	// The dependents stay as they are.
	s.Chart("crds", crd("size: {type: integer}", "false"))
	removed := fails(t, s)
	e2e.AssertLine(t, removed.errors("user"), "Widget "+k.Namespace+"/user", group+"/v2")
	e2e.AssertLine(t, removed.warnings("user"), "Widget "+k.Namespace+"/second", "spec.shade", "unknown field")
}

func TestACRDThatADependencyDropsIsGoneUnlessInstancesKeepIt(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Resources(stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace))
	s.Up("--skip-preview")

	s.Templates("crds", e2e.ConfigMap("placeholder", "{}"))
	s.Templates("user", e2e.Widget(group, "user", "{}"))
	s.Resources(
		stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace),
		stack.Chart("user", "chart: ./user, namespace: "+k.Namespace, stack.DependsOn("crds")))
	e2e.AssertLine(t, fails(t, s).errors("user"), "nothing provides "+group+"/v1 Widget")

	k.Apply(e2e.Widget(group, "theirs", "{}"))
	s.Up()
	assert.NotNil(t, k.Get("widgets."+group, "user"))
}
