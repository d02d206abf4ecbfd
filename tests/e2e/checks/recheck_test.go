package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestARecheckTellsOfEveryChartAndChangesNothing(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	s.WantReport()
	s.Templates("agent", privileged(e2e.Deployment("{{ .Release.Name }}", "")))
	s.Templates("sound", e2e.Deployment("sound", ""))
	declare := func(setting string) {
		s.Resources(stack.Provider("own", setting),
			stack.Chart("first", "chart: ./agent", stack.Using("own")),
			stack.Chart("second", "chart: ./agent", stack.Using("own"), stack.DependsOn("first")),
			stack.Declare(stack.ReleaseType, "bare", "chart: ./agent", stack.Using("own"), stack.DependsOn("first")),
			stack.Chart("sound", "chart: ./sound", stack.Using("own"), stack.DependsOn("second")))
	}
	declare("")
	s.Up("--skip-preview")
	written := len(stored(k, user))

	declare("recheck: true")
	assert.Contains(t, s.Unchanged(), "recheck: nothing found")
	s.Preview("--expect-no-changes", "--refresh")
	enforceBaseline(k)
	// After a refresh, the provider is served by a process that has seen only its stored settings.
	for _, refresh := range []string{"--refresh=false", "--refresh"} {
		output := s.Fails("preview", refresh)
		e2e.AssertLine(t, output, "the next deploy of bare, first, second would fail")
		e2e.AssertLine(t, output, "error: recheck: the next deploy would fail")
		documents := s.Documents()
		for _, name := range []string{"first", "second", "bare"} {
			assert.Equal(t, "unchanged", documents[name].Action)
			require.NotNil(t, documents[name].Recheck, name)
			assert.Regexp(t, `its pods will be refused.*\[podSecurity\]`, documents[name].Recheck.Error)
		}
		assert.Empty(t, documents["sound"].Recheck.Error)
		assert.Contains(t, s.Summary(), "\n### Errors\n")
	}

	assert.NotContains(t, s.Up("--expect-no-changes"), "recheck")
	saved := s.State().Find(stack.ProviderType, "own")
	assert.NotContains(t, saved.Inputs, "recheck")
	assert.NotContains(t, saved.Outputs, "recheck")
	assert.Len(t, stored(k, user), written)

	viewer, _ := k.Account("view", true)
	s.Kubeconfig(stack.InNamespace(viewer, k.Namespace))
	s.Fails("preview")
	assert.Contains(t, s.Documents()["second"].Recheck.Error, "[podSecurity]", "without the right to read Helm's records")
	assert.Empty(t, s.Documents()["sound"].Recheck.Error)
}

func TestARecheckAsAnotherVersion(t *testing.T) {
	k, s := shared.New(t)
	s.SignIn(k)
	s.WantReport()
	const newer = `semverCompare ">=1.40-0" .Capabilities.KubeVersion.Version`
	group := e2e.Group(k)
	s.Chart("capped", map[string]string{"Chart.yaml": "{apiVersion: v2, name: capped, version: 1.0.0, kubeVersion: <1.40.0-0}"})
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("adapts", e2e.Widget(group, "mine", "{}"), e2e.When(newer, e2e.ConfigMap("extra", "{}")), e2e.ConfigMap("settings", fmt.Sprintf(
		"{mode: '{{ %s }}', token: '{{ randAlpha 8 }}', key: '{{ .Values.key }}-{{ .Capabilities.KubeVersion.Minor }}'}", newer)))
	s.Templates("beta", e2e.When(newer, "{apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR, metadata: {name: range}}"))
	declare := func(more ...string) {
		s.Resources(append([]string{stack.Chart("capped", "chart: ./capped"), stack.Chart("crds", "chart: ./crds", stack.DependsOn("capped")),
			stack.Chart("adapts", "chart: ./adapts, values: {key: {fn::secret: hunter2hunter2}}", stack.DependsOn("crds"))}, more...)...)
	}
	declare()
	s.Up("--skip-preview")

	// YAML reads that as 1.4.
	declare(stack.Chart("beta", "chart: ./beta"), config("recheck", "1.40"))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "warning", "recheck as Kubernetes 1.40: this provider knows Kubernetes up to")
	documents := s.Documents()
	assert.Contains(t, documents["capped"].Recheck.Error, "requires kubeVersion <1.40.0-0")
	assert.Equal(t, "install", documents["beta"].Action)
	assert.Regexp(t, `Kubernetes 1.\d+ removes networking.k8s.io/v1beta1 ServiceCIDR`, documents["beta"].Recheck.Error)
	assert.Empty(t, documents["crds"].Recheck.Diff)
	assert.Empty(t, documents["adapts"].Recheck.Error)
	for _, text := range []string{output, s.Summary(), strings.Join(documents["adapts"].Recheck.Diff, "\n")} {
		e2e.AssertLine(t, text, "ConfigMap "+k.Namespace+"/extra")
		e2e.AssertLine(t, text, "data.mode", "false", "true")
		assert.NotContains(t, text, "data.token")
		assert.NotContains(t, text, "hunter2")
	}

	declare()
	s.Env("HELMCHAIN_RECHECK", "soon")
	e2e.AssertLine(t, s.Fails("preview"), "HELMCHAIN_RECHECK", "must be true, false, or a version")
}

func TestARecheckLeavesAPlanAsItIs(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	s.WantReport()
	group := e2e.Group(k)
	s.Config("helmchain:policyObjects", "true")
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("app", e2e.Widget(group, "{{ .Release.Name }}", "{key: '{{ .Values.key }}', token: '{{ randAlpha 8 }}'}"))
	declare := func(key string, more ...string) {
		s.Resources(append([]string{stack.Chart("crds", "chart: ./crds"),
			stack.Chart("same", "chart: ./app, values: {key: {fn::secret: hunter2hunter2}}", stack.DependsOn("crds")),
			stack.Chart("edited", "chart: ./app, values: {key: "+key+"}", stack.DependsOn("crds"))}, more...)...)
	}
	declare("old")
	s.Up("--skip-preview")
	written := len(stored(k, user))

	declare("new", config("recheck", "1.36"))
	output := s.Preview("--save-plan", "plan.json")
	assert.Contains(t, s.Summary(), "The recheck as Kubernetes 1.36 covers 3 Charts.")
	assert.NotContains(t, output+s.Summary(), "hunter2")
	assert.Len(t, stored(k, user), written)
	assert.NotContains(t, s.Up("--plan", "plan.json", "--skip-preview"), "recheck")
	assert.NotContains(t, s.State().Text, `"recheck"`)
	assert.Len(t, stack.History(k, "same"), 1)

	// Offline, the dependency's CRD is only in the model.
	s.Kubeconfig("")
	s.Unchanged()
	assert.Contains(t, s.Summary(), "The recheck as Kubernetes 1.36 covers 3 Charts.")
	assert.NotContains(t, s.Summary(), "### Errors")
}
