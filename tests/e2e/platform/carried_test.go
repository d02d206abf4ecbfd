package platform

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// installer is a hook that is given the ConfigMap. No container runs, so a test applies the CRDs in its place.
var installer = e2e.InPod(e2e.Job("install", `{helm.sh/hook: "post-install,post-upgrade"}`, ""), "volumes: [{name: crds, configMap: {name: crds}}]")

func needs(group string) string {
	return `{{ if not (.Capabilities.APIVersions.Has "` + group + `/v1/Widget") }}{{ fail "Required CRDs are missing" }}{{ end }}`
}

func TestCRDsThatAJobInstallsAreModelledAndAwaited(t *testing.T) {
	const carrier = "data:\n  crds.tgz.b64:\n    {{- .Files.Get \"crds.tgz\" | b64enc | indent 4 }}"
	k, s := start(t)
	group := e2e.Group(k)
	needed, unneeded := e2e.WidgetCRD(group, sized), e2e.WidgetCRD("never."+group, sized)
	archive := chartserver.Chart{Name: "crds", Files: map[string]string{"a.yaml": needed, "b/c.yaml": unneeded}}.Archive(t)
	program := func(job, size string, options ...string) {
		s.Chart("crds", map[string]string{
			"crds.tgz":           string(archive),
			"templates/all.yaml": e2e.Documents("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: crds}\n"+carrier, job),
		})
		s.Templates("app", needs(group), e2e.Widget(group, "mine", "{size: "+size+"}"))
		s.Resources(stack.Chart("crds", "chart: ./crds"), stack.Chart("app", "chart: ./app", options...))
	}
	program(installer, "1")
	assert.Contains(t, s.Fails("preview", "--parallel", "1"), "Required CRDs are missing")
	program(strings.Replace(installer, "post-install,post-upgrade", "pre-delete", 1), "1", stack.DependsOn("crds"))
	assert.Contains(t, s.Fails("preview"), "Required CRDs are missing", "no Job installs them")
	program(installer, "big", stack.DependsOn("crds"))
	assert.Regexp(t, `Widget \S+/mine: spec.size`, s.Fails("preview"))

	program(installer, "1", stack.DependsOn("crds"))
	run := s.Start("up")
	run.WaitFor("waiting for the API")
	k.Apply(needed)
	assert.NotContains(t, run.Succeeds(), "going on without", "it doesn't wait for the one that it doesn't need")
	assert.NotNil(t, k.Get("widgets."+group, "mine"))
	s.Unchanged()
}

func TestADependencyDeclaresWhatItBringsForAllItsDependents(t *testing.T) {
	k, s := start(t)
	typed, named := e2e.Group(k), "named."+e2e.Group(k)
	s.Write("widgets.yaml", e2e.WidgetCRD(typed, sized))
	s.Templates("operator", settings)
	s.Templates("typed", e2e.Widget(typed, "mine", "{size: {{ .Values.size }} }"))
	s.Templates("gated", settings, e2e.When(`.Capabilities.APIVersions.Has "`+named+`/v1"`, e2e.ConfigMap("optional", "{}")))
	program := func(declared, size string) {
		s.Resources(stack.Provider("other", ""), stack.Chart("operator", "chart: ./operator, "+declared),
			stack.Chart("indifferent", "chart: ./operator", stack.DependsOn("operator")),
			stack.Chart("typed", "chart: ./typed, values: {size: "+size+"}", stack.DependsOn("indifferent")),
			stack.Chart("gated", "chart: ./gated, timeout: 3", stack.DependsOn("operator"), stack.Using("other")))
	}
	s.Resources(stack.Chart("operator", "chart: ./operator"))
	s.Up("--skip-preview")
	program("", "1")
	assert.Contains(t, s.Fails("preview"), "nothing provides "+typed)

	declared := "providesCrds: [{fn::fileAsset: widgets.yaml}], providesApis: [" + named + "/v1]"
	program(declared, "big")
	assert.Regexp(t, `Widget \S+/mine: spec.size`, s.Fails("preview"))
	program(declared, "1")
	assert.Contains(t, s.Report("preview").Said("gated"), "+ ConfigMap "+k.Namespace+"/optional")

	run := s.Start("up", "--skip-preview")
	run.WaitFor("going on without")
	assert.Equal(t, firstRevision, stack.History(k, "indifferent"))
	k.Apply(e2e.WidgetCRD(typed, sized))
	run.Succeeds()
	assert.NotNil(t, k.Get("widgets."+typed, "mine"))
	assert.NotNil(t, k.Get("ConfigMap", "gated"), "as with Helm, a chart that can do without an API is installed")
	assert.Equal(t, firstRevision, stack.History(k, "operator"), "a declaration makes no revision")
}
