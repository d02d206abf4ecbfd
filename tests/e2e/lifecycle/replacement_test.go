package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

func TestReplacingAResourceInPlaceNeverUninstallsItsRelease(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.ConfigMap("app", "{}")))
	s.Chart("broken", templates("{{ fail `broken` }}"))
	app := chart{name: "app", folder: "app"}
	declare(k, s, app)
	s.Must(up...)
	original := uid(t, k, "ConfigMap", "app")

	// The failure leaves the old half of the replacement in the state, where the refresh finds it.
	s.Config("helmchain:driver", "configmap")
	declare(k, s, app, chart{name: "broken", folder: "broken", options: `dependsOn: ["${app}"]`})
	s.Fails("up", "--skip-preview", "--replace", "**Release::app")
	require.Contains(t, s.State().Text, `"delete": true`)

	declare(k, s, app)
	s.Up("--skip-preview", "--refresh")
	assert.NotContains(t, s.State().Text, `"delete": true`)
	assert.Equal(t, original, uid(t, k, "ConfigMap", "app"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
	assert.Empty(t, k.List("ConfigMap", "owner=helm"))
}

func TestARenamedReleaseTakesOverWhatItsPredecessorKept(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(annotated(e2e.ConfigMap("key", "{}"), "helm.sh/resource-policy: keep")))
	declare(k, s, chart{name: "app", folder: "app", inputs: "name: one"})
	s.Must(up...)
	original := uid(t, k, "ConfigMap", "key")

	declare(k, s, chart{name: "app", folder: "app", inputs: "name: two"})
	s.Up()
	assert.Equal(t, original, uid(t, k, "ConfigMap", "key"))
	assert.Equal(t, "two", k.Get("ConfigMap", "key").GetAnnotations()["meta.helm.sh/release-name"])
}

func TestAChartThatIsIgnoredOrNotTargetedStaysAsItIs(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.ConfigMap(own+"settings", "{a: old}")))
	first := chart{name: "first", folder: "app"}
	declare(k, s, first)
	s.Must(up...)

	s.Chart("app", templates(e2e.ConfigMap(own+"settings", "{a: new}")))
	declare(k, s, first, chart{name: "second", folder: "app"})
	s.Up("--skip-preview", "--target", "**Chart::second", "--target-dependents")
	assert.Equal(t, "new", field(k, "ConfigMap", "second-settings", ".data.a"))
	s.Fails("preview", "--expect-no-changes")

	first.options = `ignoreChanges: ["*"]`
	declare(k, s, first, chart{name: "second", folder: "app"})
	s.Unchanged()
}

func TestAnImmutableFieldMayChangeIfAHookDeletesTheObject(t *testing.T) {
	k, s := shared.New(t)
	frozen := e2e.ConfigMap("frozen", "{a: '{{ .Values.a }}'}") + "immutable: true\n"
	s.Chart("app", templates(frozen, when(".Values.hook", hook("pre-upgrade", "held"))))
	declare(k, s, chart{name: "app", folder: "app", inputs: "values: {a: old}"})
	s.Must(up...)

	declare(k, s, chart{name: "app", folder: "app", inputs: "values: {a: new}"})
	assert.Contains(t, s.Fails("preview"), "ConfigMap "+k.Namespace+"/frozen: data")

	declare(k, s, chart{name: "app", folder: "app", inputs: "values: {a: new, hook: true}"})
	run := s.Start(up...)
	untilStarted(t, k, run, "app-pre-upgrade")
	k.Delete("ConfigMap", "frozen")
	k.Release(k.Namespace, "app-pre-upgrade")
	assert.Contains(t, run.Succeeds(), "changes or deletes ConfigMap "+k.Namespace+"/frozen first")
	assert.Equal(t, "new", field(k, "ConfigMap", "frozen", ".data.a"))
}
