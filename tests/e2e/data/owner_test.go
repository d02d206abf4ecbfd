package data

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAStackOfTheSameNameInAnotherBackendIsRefused(t *testing.T) {
	k, mine := start(t)
	theirs := stack.New(t, nil, stack.Options{Kubeconfig: stack.InNamespace(k.Kubeconfig(), k.Namespace)})
	for _, s := range []*stack.Stack{mine, theirs} {
		s.Templates("app", e2e.Claim("data"), hookJob("slow", "post-install", "held"))
		s.Resources(stack.Chart("app", "chart: ./app"))
	}
	run := mine.Start(up...)
	k.WaitFor("Job", "slow", cluster.Exists)
	run.KillProvider()
	run.Fails()
	k.Delete("Lease", "helmchain.app")
	k.Release(k.Namespace, "slow")
	survive := pin(t, k, claim+"/data")

	assert.Regexp(t, "another backend.*takeOwnership", theirs.Fails(up...))
	assert.Contains(t, mine.Must(up...), "resuming the install of revision 1")
	assert.Contains(t, theirs.Fails("preview"), "takeOwnership")
	assert.Empty(t, losses(theirs.Destroy()))
	survive()

	theirs.Resources(stack.Chart("app", "chart: ./app, takeOwnership: true"))
	theirs.Must(up...)
	mine.Must(destroy...)
	survive()
	theirs.Must(destroy...)
	assert.Nil(t, k.Get(claim, "data"))
}

func TestARenameNeverDeletesDataWhateverElseChanges(t *testing.T) {
	k, s := start(t)
	for _, name := range []string{"app", "fork"} {
		s.Templates(name, e2e.Claim(own+"data"))
	}
	second := stack.Provider("second", "")
	s.Resources(stack.Chart("old", "chart: ./app, values: {a: 1}"), stack.Chart("earlier", "chart: ./app"))
	s.Must(up...)
	survive := pin(t, k, claim+"/old-data", claim+"/earlier-data")
	s.Resources(second, stack.Chart("old", "chart: ./app, values: {a: 1}"), stack.Chart("earlier", "chart: ./app", stack.Using("second")))
	s.Must(up...)

	s.Resources(second, stack.Chart("new", "chart: ./fork, values: {a: 2}"), stack.Chart("later", "chart: ./app", stack.Using("second")))
	preview := s.Preview()
	assert.ElementsMatch(t, []string{named(k, claim, "old-data"), named(k, claim, "earlier-data")}, losses(preview))
	assert.Contains(t, preview, "`aliases`")
	// The second time, the new Charts are new no longer.
	for range 2 {
		report := s.FailureReport(up...)
		assert.Contains(t, report.Said("old"), "`aliases`")
		assert.Contains(t, report.Said("earlier"), "`aliases`")
		survive()
	}

	// As the error says.
	s.Destroy("--skip-preview", "--target", "**Chart**::new", "--target", "**Chart**::later")
	s.Resources(second, stack.Chart("new", "chart: ./fork, values: {a: 2}", "aliases: [{name: old}]"),
		stack.Chart("later", "chart: ./app", stack.Using("second"), "aliases: [{name: earlier}]"))
	assert.Empty(t, losses(s.Up()))
	survive()
	assert.Len(t, k.List(claim, ""), 2)
}

func TestARefusedRenameToAnotherProviderUninstallsNothing(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	s.Resources(stack.Chart("old", "chart: ./app, name: fixed"))
	s.Must(up...)
	survive := pin(t, k, "ConfigMap/settings")

	s.Resources(stack.Provider("second", ""), stack.Chart("new", "chart: ./app, name: fixed", stack.Using("second")))
	report := s.FailureReport(up...)
	assert.Contains(t, report.Said("new"), "`aliases`")
	assert.Contains(t, report.Said("old"), "not uninstalling")
	survive()
}

func TestAClaimThatMovesBetweenChartsKeepsItsUIDOrThePreviewSaysHow(t *testing.T) {
	for _, latency := range []time.Duration{0, 80 * time.Millisecond} {
		t.Run(latency.String(), func(t *testing.T) {
			k, s := start(t)
			slowDown(t, k, s, latency)
			s.Templates("app", e2e.When(".Values.has", e2e.Claim("data")))
			program := func(a, b bool, aOptions, bOptions string) {
				s.Resources(stack.Provider("second", ""), stack.Chart("a", fmt.Sprintf("chart: ./app, values: {has: %t}", a), aOptions),
					stack.Chart("b", fmt.Sprintf("chart: ./app, takeOwnership: true, values: {has: %t}", b), stack.Using("second"), bOptions))
			}
			program(true, false, "", "")
			s.Must(up...)
			survive := pin(t, k, claim+"/data")

			for _, options := range []string{"", stack.DependsOn("a")} {
				program(false, true, "", options)
				assert.Contains(t, s.Fails("up"), "To move it")
				survive()
			}
			program(false, true, stack.DependsOn("b"), "")
			moved := s.Up()
			assert.Empty(t, losses(moved))
			assert.NotContains(t, moved, "pulumi-kubernetes")
			survive()
			assert.Equal(t, "b", k.Get(claim, "data").GetAnnotations()["meta.helm.sh/release-name"])

			s.Resources(stack.Chart("c", "chart: ./app, takeOwnership: true, values: {has: true, more: 1}"))
			assert.Empty(t, losses(s.Up()), "the old Chart leaves the program")
			survive()
		})
	}
}

func TestDataWaitsForAChartThatWasSkipped(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.When(".Values.claim", e2e.Claim("{{ .Values.claim }}")))
	s.Templates("base", hookJob("check", "pre-upgrade", "fail"))
	onBase := func(name, inputs string) string {
		return stack.Chart(name, "chart: ./app, "+inputs, stack.DependsOn("base"))
	}
	s.Resources(stack.Chart("base", "chart: ./base"), stack.Chart("old", "chart: ./app, values: {claim: data}"), onBase("heir", ""))
	s.Must(up...)
	survive, failing := pin(t, k, claim+"/data"), stack.Chart("base", "chart: ./base, values: {a: 1}")

	s.Resources(failing, onBase("heir", ""), onBase("new", "values: {claim: other}"))
	assert.Contains(t, s.FailureReport(up...).Said("old"), "`aliases`")
	survive()
	s.Resources(failing, onBase("heir", "takeOwnership: true, values: {claim: data}"))
	assert.Contains(t, s.FailureReport(up...).Said("old"), "would delete data")
	survive()
	k.Release(k.Namespace, "check")
	s.Must(up...)
	survive()
	assert.Empty(t, stack.History(k, "old"))
}
