package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestReplacingAResourceInPlaceNeverUninstallsItsRelease(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.ConfigMap("app", "{}")))
	s.Chart("broken", templates("{{ fail `broken` }}"))
	app := stack.Chart("app", "chart: ./app, namespace: "+k.Namespace)
	s.Resources(app)
	s.Must(up...)
	original := uid(t, k, "ConfigMap", "app")

	// The failure leaves the old half of the replacement in the state, where the refresh finds it.
	s.Config("helmchain:driver", "configmap")
	s.Resources(app, stack.Chart("broken", "chart: ./broken, namespace: "+k.Namespace, stack.DependsOn("app")))
	s.Fails("up", "--skip-preview", "--replace", "**Release::app")
	require.Contains(t, s.State().Text, `"delete": true`)

	s.Resources(app)
	s.Up("--skip-preview", "--refresh")
	assert.NotContains(t, s.State().Text, `"delete": true`)
	assert.Equal(t, original, uid(t, k, "ConfigMap", "app"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
	assert.Empty(t, k.List("ConfigMap", "owner=helm"))
}

func TestARenamedReleaseTakesOverWhatItsPredecessorKept(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(annotated(e2e.ConfigMap("key", "{}"), "helm.sh/resource-policy: keep")))
	s.Resources(stack.Chart("app", "chart: ./app, name: one, namespace: "+k.Namespace))
	s.Must(up...)
	original := uid(t, k, "ConfigMap", "key")

	s.Resources(stack.Chart("app", "chart: ./app, name: two, namespace: "+k.Namespace))
	s.Up()
	assert.Equal(t, original, uid(t, k, "ConfigMap", "key"))
	assert.Equal(t, "two", k.Get("ConfigMap", "key").GetAnnotations()["meta.helm.sh/release-name"])
}

func TestAChartThatIsIgnoredOrNotTargetedStaysAsItIs(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.ConfigMap(own+"settings", "{a: old}")))
	first := stack.Chart("first", "chart: ./app, namespace: "+k.Namespace)
	s.Resources(first)
	s.Must(up...)

	s.Chart("app", templates(e2e.ConfigMap(own+"settings", "{a: new}")))
	s.Resources(first, stack.Chart("second", "chart: ./app, namespace: "+k.Namespace))
	s.Up("--skip-preview", "--target", "**Chart::second", "--target-dependents")
	assert.Equal(t, "new", field(k, "ConfigMap", "second-settings", ".data.a"))
	s.Fails("preview", "--expect-no-changes")

	first = stack.Chart("first", "chart: ./app, namespace: "+k.Namespace, `ignoreChanges: ["*"]`)
	s.Resources(first, stack.Chart("second", "chart: ./app, namespace: "+k.Namespace))
	s.Unchanged()
}

func TestAnImmutableFieldMayChangeIfAHookDeletesTheObject(t *testing.T) {
	k, s := shared.New(t)
	frozen := e2e.ConfigMap("frozen", "{a: '{{ .Values.a }}'}") + "immutable: true\n"
	s.Chart("app", templates(frozen, when(".Values.hook", hook("pre-upgrade", "held"))))
	s.Resources(stack.Chart("app", "chart: ./app, values: {a: old}, namespace: "+k.Namespace))
	s.Must(up...)

	s.Resources(stack.Chart("app", "chart: ./app, values: {a: new}, namespace: "+k.Namespace))
	assert.Contains(t, s.Fails("preview"), "ConfigMap "+k.Namespace+"/frozen: data")

	s.Resources(stack.Chart("app", "chart: ./app, values: {a: new, hook: true}, namespace: "+k.Namespace))
	run := s.Start(up...)
	untilStarted(t, k, run, "app-pre-upgrade")
	k.Delete("ConfigMap", "frozen")
	k.Release(k.Namespace, "app-pre-upgrade")
	assert.Contains(t, run.Succeeds(), "changes or deletes ConfigMap "+k.Namespace+"/frozen first")
	assert.Equal(t, "new", field(k, "ConfigMap", "frozen", ".data.a"))
}
