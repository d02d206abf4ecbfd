package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func chartURN(name string) string { return "urn:pulumi:dev::test::" + stack.ChartType + "::" + name }

func releaseURN(name string) string {
	return "urn:pulumi:dev::test::" + stack.ChartType + "$" + stack.ReleaseType + "::" + name
}

// pair deploys two red Charts. The result gives both another colour in the program.
func pair(t *testing.T) (k *cluster.Kube, s *stack.Stack, paint func(colour string), colours func() []string) {
	t.Helper()
	k, s = start(t)
	s.Templates("app", settings)
	paint = func(colour string) {
		s.Resources(stack.Chart("one", "chart: ./app, values: {colour: "+colour+"}"), stack.Chart("two", "chart: ./app, values: {colour: "+colour+"}"))
	}
	paint("red")
	s.Up("--skip-preview")
	return k, s, paint, func() []string { return []string{data(k, "one", "colour"), data(k, "two", "colour")} }
}

func TestAnExcludedChartIsNeverChanged(t *testing.T) {
	_, s, paint, colours := pair(t)
	s.Up("--exclude", chartURN("one"))
	paint("blue")
	refusal := "--exclude names one but not the Release inside it, which Pulumi would change. Nothing was done to it: add --exclude '" + releaseURN("one") + "'"
	assert.Contains(t, s.Fails("preview", "--exclude", chartURN("one")), refusal)
	assert.Contains(t, s.Fails("up", "--skip-preview", "--continue-on-error", "--exclude=**:Chart::one"), refusal)
	assert.Equal(t, []string{"red", "blue"}, colours())

	paint("green")
	s.Up("--skip-preview", "--exclude", chartURN("one"), "--exclude", releaseURN("one"))
	assert.Equal(t, []string{"red", "green"}, colours())
	paint("pink")
	s.Up("--skip-preview", "--exclude", chartURN("one"), "--exclude-dependents")
	assert.Equal(t, []string{"red", "pink"}, colours())

	assert.Contains(t, s.Fails("destroy", "--skip-preview", "-x", chartURN("one")), refusal)
	s.Destroy("--skip-preview", "--exclude", "**Chart**::one")
	assert.Equal(t, []string{"red", ""}, colours())

	s.Env("PULUMI_OPTION_EXCLUDE", chartURN("two")+","+chartURN("one"))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "--exclude names ")
	assert.Equal(t, []string{"red", ""}, colours())
}

func TestATargetedChartIsChangedOrTheCommandIsRefused(t *testing.T) {
	k, s, paint, colours := pair(t)
	paint("blue")
	for _, command := range [][]string{{"preview"}, {"up", "--skip-preview"}} {
		assert.Contains(t, s.Fails(append(command, "--target", chartURN("one"))...),
			"--target names one but not the Release inside it, which Pulumi would pass over: add --target '"+releaseURN("one")+"'")
	}
	assert.Contains(t, s.Fails("destroy", "--skip-preview", "--target", chartURN("one")), releaseURN("one"))
	assert.Equal(t, []string{"red", "red"}, colours())

	assert.NotContains(t, s.Up("--target", chartURN("one"), "--target", releaseURN("one")), "--target names")
	assert.Equal(t, []string{"blue", "red"}, colours())
	paint("green")
	assert.NotContains(t, s.Up("--skip-preview", "--target", chartURN("one"), "--target-dependents"), "--target names")
	assert.Equal(t, []string{"green", "red"}, colours())

	config := uid(t, k, "ConfigMap", "one")
	report := s.Report("up", "--skip-preview", "--replace", chartURN("one"))
	assert.Contains(t, report.Steps("one"), "replace")
	assert.Equal(t, []string{"update"}, report.Steps("two"))
	assert.Equal(t, config, uid(t, k, "ConfigMap", "one"), "without deleteBeforeReplace, the release is taken over")

	s.Destroy("--skip-preview", "--target", "**Chart**::one")
	assert.Equal(t, []string{"", "green"}, colours())
}

func TestAManifestsIsTargetedLikeAChart(t *testing.T) {
	k, s := start(t)
	s.Resources(stack.Manifests("one", "files: [{fn::fileAsset: one.yaml}]"), stack.Manifests("two", "files: [{fn::fileAsset: two.yaml}]"))
	for _, name := range []string{"one", "two"} {
		s.Write(name+".yaml", e2e.ConfigMap(name, "{colour: red}"))
	}
	s.Up("--skip-preview", "--target", "**Manifests**::one")
	assert.Equal(t, []string{"red", ""}, []string{data(k, "one", "colour"), data(k, "two", "colour")})

	assert.Contains(t, s.Fails("destroy", "--skip-preview", "--exclude", "**:Manifests::one"), "Manifests$"+stack.ReleaseType+"::one'")
	assert.Equal(t, "red", data(k, "one", "colour"))
}

func TestAComponentsURNStandsForItsChartsOrTheCommandIsRefused(t *testing.T) {
	k, s := start(t)
	writeParts(s)
	chart := s.Templates("app", settings)
	s.Program("packages: {parts: ./parts}\nresources:\n" + stack.Declare("parts:index:Part", "one", "release: one, chart: "+chart) +
		stack.Declare("parts:index:Part", "two", "release: two, chart: "+chart))
	const component, pattern = "urn:pulumi:dev::test::parts:index:Part::one", "urn:pulumi:dev::test::parts:index:Part$" + stack.ChartType + "**::one-inner"
	histories := func() [][]string { return [][]string{stack.History(k, "one"), stack.History(k, "two")} }
	assert.Contains(t, s.Fails("up", "--skip-preview", "--target", component), "add --target-dependents, or --target '"+pattern+"'")
	s.Up("--skip-preview", "--target", component, "--target-dependents")
	assert.Equal(t, [][]string{firstRevision, nil}, histories())
	s.Up("--skip-preview")

	s.Templates("app", settings, e2e.ConfigMap("more-{{ .Release.Name }}", "{}"))
	assert.Contains(t, s.Fails("up", "--skip-preview", "--continue-on-error", "--exclude", component), "--exclude '"+pattern+"'")
	assert.Equal(t, [][]string{firstRevision, secondRevision}, histories())
	s.Up("--skip-preview", "--target", component, "--target", pattern)
	assert.Equal(t, [][]string{secondRevision, secondRevision}, histories())

	k.Delete("ConfigMap", "more-one")
	s.Refresh("--skip-preview", "--exclude", component)
	assert.Empty(t, s.Saved().Find(stack.ReleaseType, "one-inner").Outputs["drift"])

	assert.Contains(t, s.Fails("destroy", "--skip-preview", "--continue-on-error", "--exclude", component), "--exclude '"+pattern+"'")
	assert.Equal(t, [][]string{secondRevision, nil}, histories())
	s.Destroy("--skip-preview", "--exclude", pattern)
	assert.Equal(t, secondRevision, stack.History(k, "one"))
}

func TestAnEarlierPluginsChartsAreSparedWhenTheirComponentIsExcluded(t *testing.T) {
	k, s := start(t)
	writeParts(s)
	s.Program("packages: {parts: ./parts}\nresources:\n" + stack.Declare("parts:index:Part", "one", "release: one, chart: "+s.Templates("app", settings)))
	assert.NoError(t, s.UseProvider("0760071"))
	s.Up("--skip-preview")
	assert.NoError(t, s.UseProvider(""))
	for _, pattern := range []string{"**:Part::one", "**::one"} {
		assert.Contains(t, s.Fails("destroy", "--skip-preview", "--exclude", pattern), "--exclude may name a component around one-inner")
	}
	assert.Equal(t, firstRevision, stack.History(k, "one"))
}
