package chain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestWhatBelongsToSomeoneElseIsRefused(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("app", settings)
	s.Templates("clashing", e2e.ConfigMap("by-helm", "{colour: blue}"))
	s.Helm(3, "install", "by-helm", "./app", "--set", "colour=red")
	k.Apply(e2e.ConfigMap("by-hand", "{colour: red}"))
	s.Resources(
		stack.Chart("by-helm", "chart: ./app, values: {colour: blue}"),
		stack.Chart("by-hand", "chart: ./app, values: {colour: blue}"),
		stack.Chart("clashing", "chart: ./clashing"))

	report := s.FailureReport("up", "--skip-preview", "--continue-on-error")
	assert.Regexp(t, `(?s)release \S*by-helm.*takeOwnership`, report.Said("by-helm"))
	assert.Regexp(t, `(?s)ConfigMap \S+/by-hand.*takeOwnership`, report.Said("by-hand"))
	assert.Regexp(t, `(?s)ConfigMap \S+/by-helm.*release \S*by-helm`, report.Said("clashing"))

	s.Destroy("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(k, "by-helm"))
	assert.Equal(t, "red", data(k, "by-helm", "colour"))
	assert.Equal(t, "red", data(k, "by-hand", "colour"))
}

func TestRenamingOrMovingAChartNeedsAnAliasAndNeverUninstallsWhatIsStillWanted(t *testing.T) {
	k, s, user := start(t)
	s.Templates("app", settings)
	component := stack.Chart("component", "chart: ./app")
	const inComponent = `parent: "${component}"`
	old := stack.Chart("old", "chart: ./app")
	s.Resources(component, stack.Chart("named", "chart: ./app, name: fixed"), old, stack.Chart("moved", "chart: ./app"))
	s.Up("--skip-preview")
	uid := k.Get("ConfigMap", "fixed").GetUID()

	s.Resources(component, stack.Chart("renamed", "chart: ./app, name: fixed"), old, stack.Chart("moved", "chart: ./app", inComponent))
	assert.Contains(t, s.Fails("preview"), "aliases")
	// Told to continue, the engine goes on to delete the old resources.
	report := s.FailureReport("up", "--skip-preview", "--continue-on-error")
	for name, release := range map[string]string{"renamed": "fixed", "moved": "moved"} {
		assert.Contains(t, report.Said(name), "aliases", name)
		assert.Equal(t, firstRevision, stack.History(k, release), name)
	}

	s.Resources(component,
		stack.Chart("renamed", "chart: ./app, name: fixed", `aliases: ["urn:pulumi:dev::test::helmchain:index:Chart::named"]`),
		stack.Chart("new", "chart: ./app", "aliases: [{name: old}]"),
		stack.Chart("moved", "chart: ./app", inComponent, "aliases: [{noParent: true}]"))
	written := len(writes(k, user))
	report = s.Report("up", "--skip-preview")
	for _, name := range []string{"renamed", "new", "moved"} {
		assert.Equal(t, []string{"same"}, report.Steps(name), report.Output)
	}
	assert.Len(t, writes(k, user), written)
	assert.Equal(t, uid, k.Get("ConfigMap", "fixed").GetUID())

	// The record still names the old owner, and the defaulted release name is the old one.
	s.Resources(stack.Chart("new", "chart: ./app, values: {colour: blue}"))
	s.Up("--skip-preview")
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, "old"))
	assert.Equal(t, []string{"kube-root-ca.crt", "old"}, remaining(k))
}
