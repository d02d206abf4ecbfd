package data

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestANewNameIsRefusedIfItDeletesDataThatTheManifestDoesNotShow(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	s.Chart("apis", map[string]string{"crds/widgets.yaml": e2e.WidgetCRD(group, e2e.AnySpec)})
	s.Templates("app", hooked(e2e.Finalized(e2e.Widget(group, "seeded", "{}")), "post-install"))
	program := func(apis, app string) {
		s.Resources(stack.Chart("apis", "chart: ./apis, crdPolicy: {delete: always}, "+apis), stack.Chart("app", "chart: ./app, "+app, stack.DependsOn("apis")))
	}
	program("", "")
	s.Must(up...)
	survive := pin(t, k, "widgets."+group+"/seeded")

	for _, inputs := range [][2]string{{"name: other", ""}, {"", "name: other"}} {
		program(inputs[0], inputs[1])
		for _, command := range [][]string{{"preview"}, up} {
			assert.Contains(t, allowed(s.Fails(command...)), permission(k, "Widget", "seeded"))
		}
		survive()
	}
	s.AllowDataLoss(permission(k, "Widget", "seeded"))
	assert.Equal(t, []string{named(k, "Widget", "seeded")}, losses(s.Up()))
}

func TestAReplacementThatWouldFailUninstallsNothing(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"), e2e.When(".Values.broken", `{{ fail "broken" }}`))
	s.AllowDataLoss("*/*/*")
	program := func(chart, release string, options ...string) {
		s.Resources(stack.Chart("chart", "chart: ./app, "+chart, options...),
			stack.Declare(stack.ReleaseType, "release", "chart: ./app, "+release, options...))
	}
	program("", "")
	s.Must(up...)
	survive := pin(t, k, claim+"/chart-data", claim+"/release-data")

	typo := "namespace: " + k.Namespace + "-typo"
	for _, inputs := range [][2]string{{typo, ""}, {"", typo}} {
		program(inputs[0], inputs[1])
		assert.Regexp(t, `(?s)not uninstalling.*-typo doesn't exist`, s.Fails("up"))
		survive()
	}
	program("values: {broken: true}", "values: {broken: true}", "replaceOnChanges: [values]", "deleteBeforeReplace: true")
	assert.Regexp(t, `(?s)not uninstalling.*broken`, s.Fails("up", "--skip-preview"))
	s.Resources(stack.Chart("chart", "chart: ./app, values: {broken: true}", "deleteBeforeReplace: true"), stack.Declare(stack.ReleaseType, "release", "chart: ./app"))
	assert.Regexp(t, `(?s)not uninstalling.*broken`, s.Fails(append(slices.Clone(up), "--replace", "**Release::chart", "--parallel", "1")...))
	survive()
	assert.Equal(t, []string{"1 deployed"}, stack.History(k, "chart"))
}

func TestAForcedReplacementNamesWhatItLosesIfItDeletesFirst(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"))
	s.Resources(stack.Chart("first", "chart: ./app", "deleteBeforeReplace: true"), stack.Chart("after", "chart: ./app"))
	s.Must(up...)
	survive, lost := pin(t, k, claim+"/after-data"), k.Get(claim, "first-data").GetUID()

	s.AllowDataLoss("*/*/*")
	replace := []string{"--replace", "**Release::first", "--replace", "**Release::after"}
	preview := s.Report(append([]string{"preview"}, replace...)...)
	assert.Equal(t, []string{named(k, claim, "first-data")}, losses(preview.Output))
	assert.Contains(t, preview.Said("first"), "+ "+named(k, claim, "first-data"))
	assert.Contains(t, preview.Said("after"), "revision 1 stays")

	s.Must(append(slices.Clone(up), replace...)...)
	survive()
	assert.NotEqual(t, lost, k.Get(claim, "first-data").GetUID())
}

func TestEveryPreviewThatDeletesDataWarnsOfEachObject(t *testing.T) {
	k, s := start(t)
	group, space := e2e.Group(k), k.Namespace+"-own"
	data := []string{e2e.Claim("data"), namespace(space), e2e.WidgetCRD(group, e2e.AnySpec), e2e.Finalized(e2e.Widget(group, "widget", "{}"))}
	s.Templates("app", e2e.When("not .Values.bare", append(data, e2e.ConfigMap("settings", "{}"), e2e.Annotated(e2e.Claim("kept"), "helm.sh/resource-policy: keep"))...))
	s.Templates("other", e2e.ConfigMap("other", "{}"))
	other := stack.Chart("other", "chart: ./other")
	s.Resources(stack.Chart("app", "chart: ./app"), other)
	assert.Empty(t, losses(s.Up()))
	assert.Empty(t, losses(s.Preview()+s.Preview("--target", "**Release::other")+s.Refresh()))
	want := []string{named(k, claim, "data"), named(k, "Widget", "widget")}
	s.AllowDataLoss("*/*/*")

	assert.ElementsMatch(t, want, losses(s.Destroy("--preview-only")), "a destroy")
	s.Program("")
	assert.ElementsMatch(t, want, losses(s.Preview()), "an empty program")
	for _, program := range [][]string{{other}, {stack.Chart("app", "chart: ./app, values: {bare: true}"), other}} {
		s.Resources(program...)
		s.Config("helmchain:previewMode", "offline")
		offline := s.Preview()
		assert.Equal(t, want[:1], losses(offline))
		e2e.AssertLine(t, offline, "whether data goes with", want[1], "the cluster was not read")
		s.Config("helmchain:previewMode", "auto")
		assert.ElementsMatch(t, want, losses(s.Preview()))
	}
	s.Must(up...)
	assert.Len(t, k.List(claim, ""), 1)
	s.Kubeconfig("")
	assert.Contains(t, s.Destroy("--preview-only"), "not checked: what data is deleted")
}

func TestProtectDataRefusesBeforeAnythingIsWritten(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	s.Templates("app", e2e.When("not .Values.bare", e2e.Claim(own+"data")), e2e.ConfigMap(own+"settings", "{a: '{{ .Values.a }}'}"), hookJob(own+"backup", "pre-delete", ""))
	program := func(inputs string) {
		s.Resources(stack.Provider("careful", "protectData: true"), stack.Chart("own", "chart: ./app, protectData: true, "+inputs),
			stack.Chart("inherited", "chart: ./app, "+inputs, stack.Using("careful")))
	}
	program("")
	s.Must(up...)
	program("values: {a: 1}")
	s.Must(up...)
	written := writes(k, user)

	refused := func(setting string, command ...string) {
		report := s.FailureReport(command...)
		for _, name := range []string{"own", "inherited"} {
			assert.Regexp(t, "(?s)"+named(k, claim, name+"-data")+".*"+setting, report.Said(name), command)
		}
	}
	refused("protectData", destroy...)
	program("values: {bare: true}")
	assert.Contains(t, s.Fails("preview"), "allowDataLoss")
	refused("allowDataLoss", up...)
	program("createNamespace: true, namespace: " + k.Namespace + "-new")
	assert.Contains(t, s.Fails(up...), "allowDataLoss")
	assert.Equal(t, written, writes(k, user))

	s.Resources(stack.Provider("careful", "protectData: true"), stack.Chart("own", "chart: ./app, values: {a: 1}"),
		stack.Chart("inherited", "chart: ./app, values: {a: 1}, protectData: false", stack.Using("careful")))
	s.Must(up...)
	s.Must(destroy...)
	assert.Empty(t, k.List(claim, ""))
}
