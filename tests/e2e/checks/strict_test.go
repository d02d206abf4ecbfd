package checks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestStrictChecksStopAnUpdateUntilTheChartAcceptsTheWarning(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	s.Templates("app", e2e.InContainer(e2e.Deployment("web", ""), "envFrom: [{configMapRef: {name: absent}}]"))
	declare := func(properties string) {
		s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, "+properties), config("strictChecks", "[references, image, recreated]"))
	}

	declare("strictChecks: [referenzes]")
	e2e.AssertLine(t, s.Fails("preview"), "strictChecks[0] must be one of", "references", "data loss")
	declare("")
	output := s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "absent", "(an error by the provider's strictChecks) [references]")
	e2e.AssertLine(t, output, `add "references" to its skipChecks`)
	declare("skipChecks: [references]")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "Deployment", "(an error by the provider's strictChecks) [image]")
	assert.Empty(t, stored(k, user))

	declare("skipChecks: [references, image]")
	s.Up("--skip-preview")
	declare("strictChecks: [restart]")
	s.Unchanged()
	declare("skipChecks: [references, image], name: other")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "the whole release", "[recreated]")
	assert.Len(t, stack.History(k, "app"), 1)
}

func TestAStrictRiskStopsARemovalButNoDestroy(t *testing.T) {
	k, s := shared.New(t)
	s.SignIn(k)
	s.WantReport()
	s.Config("helmchain:protectData", "false")
	s.Templates("db", e2e.Claim("data"))
	s.Templates("app", e2e.ConfigMap("app", "{}"))
	app := stack.Chart("app", "chart: ./app")
	s.Resources(app, stack.Chart("db", "chart: ./db, skipAwait: true, strictChecks: [data loss]"))
	s.Up("--skip-preview")

	s.Resources(app)
	e2e.AssertLine(t, s.Preview(), "the removal of db will be refused")
	assert.Contains(t, s.Documents()["db"].Error, "[data loss]")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "(an error by this Chart's strictChecks) [data loss]")
	assert.Nil(t, k.Get("PersistentVolumeClaim", "data").GetDeletionTimestamp())

	s.Destroy("--skip-preview", "--target", "**Chart**::db")
	assert.Empty(t, stack.History(k, "db"))
}

func TestAStrictRaceFailsAtTheChartsTurn(t *testing.T) {
	k, s := shared.New(t)
	s.SignIn(k)
	group := e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("gate", e2e.ConfigMap("gate", "{}"))
	s.Templates("app", e2e.ConfigMap("app", "{}"), e2e.When(has(group+"/v1"), e2e.ConfigMap("monitor", "{}")))
	// The gate gives the other Chart the time to be registered.
	declare := func(first string) {
		s.Resources(stack.Chart("crds", "chart: ./crds"), stack.Chart("gate", "chart: ./gate"),
			stack.Chart("app", "chart: ./app, strictChecks: [dependencies]", stack.DependsOn(first)))
	}
	declare("gate")
	e2e.AssertLine(t, s.Fails("preview"), "renders differently with the APIs of Chart crds", "strictChecks) [dependencies]")
	declare("crds")
	s.Preview()
}

func TestAStrictRaceFailsAtTheTurnOfALaterRival(t *testing.T) {
	k, s := shared.New(t)
	s.SignIn(k)
	s.WantReport()
	group := e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("gate", e2e.ConfigMap("{{ .Release.Name }}", "{}"))
	s.Templates("app", e2e.ConfigMap("app", "{}"), e2e.When(has(group+"/v1"), e2e.ConfigMap("monitor", "{}")))
	// The gates keep the rival from being registered in time.
	s.Resources(stack.Chart("app", "chart: ./app, strictChecks: [dependencies]"), stack.Chart("one", "chart: ./gate"),
		stack.Chart("two", "chart: ./gate", stack.DependsOn("one")), stack.Chart("crds", "chart: ./crds", stack.DependsOn("two")))

	e2e.AssertLine(t, s.Fails("up"), "renders differently with the APIs of Chart crds", "strictChecks) [dependencies]")
	assert.Contains(t, s.Documents()["app"].Error, "[dependencies]")
	assert.Empty(t, stack.History(k, "app"))
}
