package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func login(password string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {db.password: " + password + "}}"
}

func TestExportsWaitForWhatAnOperatorMakesAndStaySecret(t *testing.T) {
	k, s := start(t)
	s.DetectRaces()
	group := e2e.Group(k)
	s.Templates("db", settings)
	s.Templates("app", e2e.ConfigMap("app", `{password: "{{ .Values.password }}", size: "{{ .Values.size }}"}`))
	s.Resources(
		stack.Chart("db", `chart: ./db, exports: {
      password: {kind: Secret, name: login, jsonPath: ".data['db.password']"},
      size: {kind: Widget, group: `+group+`, name: made, jsonPath: .spec.size}}`),
		stack.Chart("app", `chart: ./app, values: {password: "${db.exported.password}", size: "${db.exported.size}"}`),
		"outputs: {name: '${db.name}', namespace: '${db.namespace}', size: '${db.exported.size}'}\n")
	report := s.Report("preview")
	assert.Equal(t, map[string]any{"name": "db", "namespace": k.Namespace, "size": stack.Unknown}, report.Outputs())
	assert.Contains(t, report.Said("db"), "the export size is of the kind Widget, which neither")

	run := s.Start("up", "--skip-preview")
	run.WaitFor("waiting for the export")
	assert.Empty(t, stack.History(k, "app"))
	k.Apply(e2e.Documents(login("old-hunter2"), e2e.WidgetCRD(group, sized), e2e.Widget(group, "made", "{size: 7}")))
	output := run.Succeeds()
	assert.Equal(t, []string{"old-hunter2", "7"}, []string{data(k, "app", "password"), data(k, "app", "size")})
	s.Unchanged()

	k.Apply(login("new-hunter2"))
	output += s.Up("--refresh", "--diff")
	assert.Equal(t, "new-hunter2", data(k, "app", "password"))
	assert.Equal(t, firstRevision, stack.History(k, "db"))
	assert.NotContains(t, output+s.Saved().Text, "hunter2")
}

func TestAnExportIsUnknownOnlyWhenItMayChange(t *testing.T) {
	k, s := start(t)
	k.Apply(e2e.ConfigMap("outside", "{value: theirs}"))
	s.Templates("app", e2e.ConfigMap("app", `{colour: "{{ .Values.colour }}", steady: same, hash: "{{ .Values.password | sha256sum }}"}`),
		"{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{port: 80}]}}")
	program := func(colour, more string) {
		s.Resources(stack.Chart("app", `chart: ./app, values: {colour: `+colour+`, password: {fn::secret: hunter2}}, exports: {
      colour: {kind: ConfigMap, name: app, jsonPath: .data.colour}, steady: {kind: ConfigMap, name: app, jsonPath: "{.data.steady}"},
      address: {kind: Service, name: app, jsonPath: spec.clusterIP}, outside: {kind: ConfigMap, name: outside, jsonPath: .data.value}, `+more+`}`),
			"outputs: {hash: '${app.exported.hash}'}\n")
	}
	foreseen := func() any { return s.Report("preview").OutputsOf(stack.ChartType)["exported"] }
	program("red", "")
	s.Up("--skip-preview")
	address := cluster.Field(k.Get("Service", "app"), ".spec.clusterIP")

	program("red", "port: {kind: Service, name: app, jsonPath: '.spec.ports[0].port'}")
	assert.Equal(t, map[string]any{"colour": "red", "steady": "same", "address": address, "outside": "theirs", "port": "80"}, foreseen())

	program("blue", "")
	changing := map[string]any{"colour": stack.Unknown, "steady": "same", "address": address, "outside": stack.Unknown}
	assert.Equal(t, changing, foreseen())
	s.Kubeconfig("")
	assert.Equal(t, changing, foreseen(), "offline")
	s.Kubeconfig(kubeconfig(k))
	s.Env("PULUMI_EXPERIMENTAL", "true")
	s.Preview("--save-plan", "plan.json")
	s.Up("--skip-preview", "--plan", "plan.json")

	program("blue", "hash: {kind: ConfigMap, name: app, jsonPath: .data.hash}")
	output := s.Up("--diff")
	assert.Equal(t, secondRevision, stack.History(k, "app"), "an export makes no revision")
	assert.Equal(t, data(k, "app", "hash"), s.Outputs()["hash"])
	assert.NotContains(t, output+s.Saved().Text, data(k, "app", "hash"), "it is made from a secret")
}

func TestAnExportFromAnotherReleaseIsSecret(t *testing.T) {
	_, s := start(t)
	s.Templates("db", e2e.ConfigMap("db", `{url: "postgres://app:{{ .Values.password }}@db"}`))
	s.Templates("app", settings)
	s.Resources(stack.Chart("db", "chart: ./db, values: {password: "+secretFile(s, "password", "hunter2")+"}"),
		stack.Chart("app", "chart: ./app, exports: {url: {kind: ConfigMap, name: db, jsonPath: .data.url}}", stack.DependsOn("db")),
		"outputs: {url: '${app.exported.url}'}\n")
	output := s.Up("--skip-preview") + s.Refresh("--diff")
	assert.Equal(t, "postgres://app:hunter2@db", s.Outputs()["url"])
	assert.NotContains(t, output+s.Saved().Text, "hunter2")
}

func TestAnExportThatNeverAppearsFailsTheUpdateAndUndoesNothing(t *testing.T) {
	k, s := start(t)
	s.Templates("app", settings)
	s.Resources(stack.Chart("app", "chart: ./app, atomic: true, timeout: 2, exports: {key: {kind: ConfigMap, name: app, jsonPath: .data.late}}"),
		stack.Chart("after", "chart: ./app", stack.DependsOn("app")))
	assert.Regexp(t, `the export key has no value after 2s: ConfigMap \S+/app has nothing at .data.late`, s.Fails("up", "--skip-preview"))
	assert.Empty(t, stack.History(k, "after"))

	k.Patch("ConfigMap", "app", "operator", "{data: {late: here}}")
	s.Up()
	assert.Equal(t, firstRevision, stack.History(k, "app"))
	assert.Equal(t, firstRevision, stack.History(k, "after"))
}
