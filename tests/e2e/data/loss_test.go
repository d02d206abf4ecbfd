package data

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestANewNameIsRefusedIfItDeletesDataThatTheManifestDoesNotShow(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	s.Chart("apis", map[string]string{"crds/widgets.yaml": e2e.WidgetCRD(group, e2e.AnySpec)})
	s.Templates("app", hooked(e2e.Widget(group, "seeded", "{}"), "post-install"))
	program := func(apis, app string) {
		s.Resources(stack.Chart("apis", "chart: ./apis, crdPolicy: {delete: always}, "+apis), stack.Chart("app", "chart: ./app, "+app, stack.DependsOn("apis")))
	}
	program("", "")
	s.Must(up...)
	survive := pin(t, k, "widgets."+group+"/seeded")

	for _, inputs := range [][2]string{{"name: other", ""}, {"", "name: other"}} {
		program(inputs[0], inputs[1])
		for _, command := range [][]string{{"preview"}, up} {
			assert.Regexp(t, named(k, "Widget", "seeded")+".*allowDestructiveReplace", s.Fails(command...))
		}
		survive()
	}
	program("", "name: other, allowDestructiveReplace: true")
	assert.Equal(t, []string{named(k, "Widget", "seeded")}, losses(s.Up()))
}

func TestAReplacementThatWouldFailUninstallsNothing(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"), e2e.When(".Values.broken", `{{ fail "broken" }}`))
	program := func(chart, release string, options ...string) {
		s.Resources(stack.Chart("chart", "chart: ./app, allowDestructiveReplace: true, "+chart, options...),
			stack.Declare(stack.ReleaseType, "release", "chart: ./app, allowDestructiveReplace: true, "+release, options...))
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
	data := []string{e2e.Claim("data"), namespace(space), e2e.WidgetCRD(group, e2e.AnySpec), e2e.Widget(group, "widget", "{}")}
	s.Templates("app", e2e.When("not .Values.bare", append(data, e2e.ConfigMap("settings", "{}"), e2e.Annotated(e2e.Claim("kept"), "helm.sh/resource-policy: keep"))...))
	s.Templates("other", e2e.ConfigMap("other", "{}"))
	other := stack.Chart("other", "chart: ./other")
	s.Resources(stack.Chart("app", "chart: ./app"), other)
	assert.Empty(t, losses(s.Up()))
	assert.Empty(t, losses(s.Preview()+s.Preview("--target", "**Release::other")+s.Refresh()))
	want := []string{named(k, claim, "data"), "Namespace " + space, crd + " widgets." + group, named(k, "Widget", "widget")}

	assert.ElementsMatch(t, want, losses(s.Destroy("--preview-only")), "a destroy")
	s.Program("")
	assert.ElementsMatch(t, want, losses(s.Preview()), "an empty program")
	for _, mode := range []string{"offline", "auto"} {
		s.Config("helmchain:previewMode", mode)
		s.Resources(other)
		assert.ElementsMatch(t, want, losses(s.Preview()), "a removal, "+mode)
		s.Resources(stack.Chart("app", "chart: ./app, values: {bare: true}"), other)
		assert.ElementsMatch(t, want, losses(s.Preview()), "an upgrade, "+mode)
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
	writes := func() int {
		return len(slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return !r.IsWrite() }))
	}
	written := writes()

	refused := func(command ...string) {
		report := s.FailureReport(command...)
		for _, name := range []string{"own", "inherited"} {
			assert.Regexp(t, named(k, claim, name+"-data")+".*protectData", report.Said(name), command)
		}
	}
	refused(destroy...)
	program("values: {bare: true}")
	assert.Contains(t, s.Fails("preview"), "protectData")
	refused(up...)
	program("allowDestructiveReplace: true, createNamespace: true, namespace: " + k.Namespace + "-new")
	assert.Contains(t, s.Fails(up...), "protectData")
	assert.Equal(t, written, writes())

	s.Resources(stack.Provider("careful", "protectData: true"), stack.Chart("own", "chart: ./app, values: {a: 1}"),
		stack.Chart("inherited", "chart: ./app, values: {a: 1}, protectData: false", stack.Using("careful")))
	s.Must(up...)
	s.Must(destroy...)
	assert.Empty(t, k.List(claim, ""))
}
