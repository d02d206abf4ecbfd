package engines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const (
	serverSide = "APPLY_METHOD: server-side apply"
	clientSide = "APPLY_METHOD: client-side apply"
)

// writeApp writes a chart in which each object follows a value of its own.
func writeApp(s *stack.Stack) {
	s.Chart("app", map[string]string{
		"values.yaml": "{ours: {colour: red, size: small}, theirs: {colour: red, size: small}, mode: slow}",
		"templates/all.yaml": e2e.Documents(e2e.ConfigMap("ours", "{{ toJson .Values.ours }}"), e2e.ConfigMap("theirs", "{{ toJson .Values.theirs }}"),
			e2e.InContainer(e2e.Deployment("web", ""), `args: ["{{ .Values.mode }}"]`)),
	})
}

func TestTheHelm4CLIGoesOnWithServerSideApply(t *testing.T) {
	for name, revisions := range map[string]func(*stack.Stack){
		"after an install": func(s *stack.Stack) {
			app(s, "helmVersion: 4")
			s.Up("--skip-preview")
		},
		"after a switch": func(s *stack.Stack) {
			app(s, "")
			s.Up("--skip-preview")
			app(s, "helmVersion: 4, values: {ours: {colour: blue}}")
			s.Up("--skip-preview")
		},
		"after its own install": func(s *stack.Stack) {
			s.Helm(4, "install", "app", "./app")
			app(s, "takeOwnership: true, values: {ours: {colour: blue, shape: round}, mode: steady}")
			s.Up("--skip-preview")
		},
		"after a rollback": func(s *stack.Stack) {
			app(s, "helmVersion: 4")
			s.Up("--skip-preview")
			s.Write("app/templates/fails.yaml", e2e.When(".Values.fails", e2e.Job("check", "{helm.sh/hook: post-upgrade}", "fail")))
			app(s, "helmVersion: 4, atomic: true, values: {ours: {colour: blue}, fails: true}")
			s.Fails("up", "--skip-preview")
		},
	} {
		t.Run(name, func(t *testing.T) {
			k, s := start(t)
			writeApp(s)
			revisions(s)
			assert.Contains(t, s.Helm(4, "get", "metadata", "app"), serverSide)

			// It would meet a conflict on a field that it changes, and keep one that it drops, if those weren't its own.
			s.Helm(4, "upgrade", "app", "./app", "--set", "ours.colour=green,ours.size=null,theirs.colour=green,theirs.size=null,mode=fast")
			assert.Contains(t, s.Helm(4, "get", "metadata", "app"), serverSide)
			assert.Equal(t, map[string]any{"colour": "green"}, data(k, "ours"))
			assert.Equal(t, map[string]any{"colour": "green"}, data(k, "theirs"))
		})
	}
}

func TestWithHelm3NothingTurnsToServerSideApply(t *testing.T) {
	k, s := start(t)
	writeApp(s)
	app(s, "")
	s.Up("--skip-preview")
	assert.Contains(t, s.Helm(4, "get", "metadata", "app"), clientSide)
	assert.EqualValues(t, "Update", k.Get("ConfigMap", "ours").GetManagedFields()[0].Operation)
}

func TestARepairKeepsServerSideApplyAndSoDoesARetiredRevision(t *testing.T) {
	k, s := start(t)
	writeApp(s)
	app(s, "helmVersion: 4")
	s.Up("--skip-preview")
	app(s, "helmVersion: 4, values: {mode: steady}")
	s.Up("--skip-preview")
	assert.Contains(t, s.Helm(4, "get", "metadata", "app", "--revision", "1"), serverSide)

	k.Merge("ConfigMap", "ours", "kubectl-edit", `{"data": {"colour": "black"}}`)
	s.Up("--skip-preview", "--refresh")
	assert.Equal(t, map[string]any{"colour": "red", "size": "small"}, data(k, "ours"))
	s.Helm(4, "upgrade", "app", "./app", "--set", "ours.colour=green")
	assert.Equal(t, map[string]any{"colour": "green", "size": "small"}, data(k, "ours"))
}

func TestAReleaseOfTheHelm4CLIIsImportedAsItIs(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", `{chart: "{{ kindOf .Chart }}"}`))
	s.Helm(4, "install", "app", "./app")
	program := func(inputs string, options ...string) {
		s.Resources(stack.Declare(stack.ReleaseType, "app", "chart: ./app, "+inputs, options...))
	}
	program("helmVersion: 4", "import: "+k.Namespace+"/app")
	s.Up("--skip-preview")
	assert.Len(t, stack.History(k, "app"), 1)
	program("helmVersion: 4")
	s.Unchanged()
	program("")
	e2e.AssertLine(t, s.Preview(), `data.chart: "map" => "struct"`)
}
