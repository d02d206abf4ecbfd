package preview_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const sizedSpec = "{type: object, properties: {size: {type: integer}}}"

// needs is a template that fails without an API, as Rancher's charts do.
func needs(api string) string {
	return `{{ if not (.Capabilities.APIVersions.Has "` + api + `") }}{{ fail "install the CRDs first" }}{{ end }}`
}

func TestPulumiKubernetesCRDsAndReleasesAreModelled(t *testing.T) {
	t.Parallel()
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{Peer: true})
	direct, released := "direct."+e2e.Group(k), "released."+e2e.Group(k)

	crd := stack.Declare("kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition", "crd",
		"metadata: {name: widgets."+direct+"}, spec: {group: "+direct+", scope: Namespaced, names: {kind: Widget, plural: widgets}, "+
			"versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: "+sizedSpec+"}}}}]}")
	s.Templates("theirs", e2e.WidgetCRD("{{ .Values.group }}", sizedSpec))
	release := stack.Declare("kubernetes:helm.sh/v3:Release", "release",
		"chart: ./theirs, name: theirs, values: {group: "+released+"}, namespace: "+k.Namespace)
	s.Templates("app", needs(direct+"/v1/Widget"), needs(released+"/v1/Widget"),
		e2e.Widget(direct, "direct", "{size: {{ .Values.size }} }"),
		e2e.Widget(released, "released", "{size: {{ .Values.size }} }"))

	app := func(size string) string {
		return stack.Chart("app", "chart: ./app, values: {size: "+size+"}, namespace: "+k.Namespace, stack.DependsOn("crd", "release"))
	}

	s.Resources(crd, release, app("big"))
	found := fails(t, s).errors("app")
	e2e.AssertLine(t, found, "Widget "+k.Namespace+"/direct: spec.size:")
	e2e.AssertLine(t, found, "Widget "+k.Namespace+"/released: spec.size:")

	s.Resources(crd, release, app("3"))
	assert.Empty(t, passes(t, s, "--save-plan", "plan.json").unchecked("app"))
	s.Up("--skip-preview", "--plan", "plan.json")
	assert.NotNil(t, k.Get("widgets."+direct, "direct"))
	assert.NotNil(t, k.Get("widgets."+released, "released"))
}

func TestExpectedAPIsAreAssumedInPreviewAndAwaitedInUp(t *testing.T) {
	k, s := shared.New(t)
	named, described := "named."+e2e.Group(k), "described."+e2e.Group(k)
	s.Write("widgets.yaml", e2e.WidgetCRD(described, sizedSpec))
	s.Templates("app", needs(named+"/v1/Widget"), needs(described+"/v1/Widget"),
		e2e.Widget(named, "named", "{size: 1}"),
		e2e.Widget(described, "described", "{size: {{ .Values.size }} }"))

	app := func(size string) string {
		return stack.Chart("app", "chart: ./app, values: {size: "+size+"}, namespace: "+k.Namespace+
			", expectedApis: ["+named+"/v1/Widget], expectedCrds: [{fn::fileAsset: widgets.yaml}]")
	}

	s.Resources(app("big"))
	d := fails(t, s)
	e2e.AssertLine(t, d.errors("app"), "Widget "+k.Namespace+"/described: spec.size:")
	assert.NotContains(t, d.errors("app"), "/named")

	s.Resources(app("3"))
	up := s.Start("up")
	up.WaitFor("waiting for the API")
	e2e.AssertLine(t, up.Output(), "Widget."+named, "their CRD could not be read")
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+described), "an expected CRD is not ours to install")
	k.Apply(e2e.Documents(e2e.WidgetCRD(named, sizedSpec), e2e.WidgetCRD(described, sizedSpec)))
	up.Succeeds()
	assert.NotNil(t, k.Get("widgets."+named, "named"))
	assert.NotNil(t, k.Get("widgets."+described, "described"))
}

func TestUndeclaredDependencyWarnsOnAClusterThatHasItsCRDs(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), sizedSpec))
	s.Templates("middle", e2e.ConfigMap("middle", "{}"))
	s.Templates("user", e2e.Widget(e2e.Group(k), "{{ .Release.Name }}", "{size: 1}"))
	crds := stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace)
	middle := stack.Chart("middle", "chart: ./middle, namespace: "+k.Namespace, stack.DependsOn("crds"))
	lucky := stack.Chart("lucky", "chart: ./user, namespace: "+k.Namespace)
	declared := stack.Chart("declared", "chart: ./user, namespace: "+k.Namespace, stack.DependsOn("middle"))

	s.Resources(crds)
	s.Up("--skip-preview")
	s.Resources(crds, middle, lucky, declared)
	d := passes(t, s)
	e2e.AssertLine(t, d.warnings("lucky"), "Widget", k.Namespace+"/crds", "dependsOn")
	assert.Empty(t, d.warnings("declared"))
}
