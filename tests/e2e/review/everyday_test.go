package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func databaseSet(name, tag string) string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: "` + name + `"}, spec: {selector: {matchLabels: {app: "` + name + `"}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
  template: {metadata: {labels: {app: "` + name + `"}}, spec: {containers: [{name: db, image: "example.invalid/postgres:` + tag + `",
    volumeMounts: [{name: data, mountPath: /data}]}]}}}}`
}

// inEachMode previews as an administrator, with the view role and offline. It gives check the report's risks and its
// open questions, each on a line that starts with the Chart's name.
func inEachMode(k *cluster.Kube, s *stack.Stack, check func(mode, report string)) {
	viewer, _ := k.Account("view", true)
	for _, mode := range []string{"admin", "view", "offline"} {
		switch mode {
		case "view":
			s.Kubeconfig(stack.InNamespace(viewer, k.Namespace))
		case "offline":
			s.Config("helmchain:previewMode", "offline")
		}
		s.Preview()
		check(mode, risksIn(s))
	}
}

func risksIn(s *stack.Stack) string {
	var lines []string
	for name, document := range s.Documents() {
		for _, risk := range document.Risks {
			lines = append(lines, name+"! "+risk.Kind+": "+risk.Message)
		}
		for _, text := range document.NotChecked {
			lines = append(lines, name+"? "+text)
		}
	}
	return strings.Join(lines, "\n")
}

func TestTheEverydayRisksOfAnUpdateAreFoundWithAnyRights(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	const own = "{{ .Release.Name }}-"
	s.Templates("app", databaseSet(own+"db", "{{ .Values.tag }}"),
		strings.Replace(e2e.Deployment(own+"worker", ""), "replicas: 1", "replicas: {{ .Values.replicas }}", 1),
		`{apiVersion: v1, kind: Secret, metadata: {name: `+own+`tls}, data: {server: "{{ (genSelfSignedCert "web" nil nil 365).Cert | b64enc }}"}}`,
		e2e.InContainer(e2e.InPod(e2e.Deployment(own+"web", ""), "volumes: [{name: tls, secret: {secretName: "+own+"tls}}]"), "args: [{{ .Values.flag }}]"))
	s.Templates("cache", e2e.ConfigMap(own+"settings", "{}"))
	s.Helm(3, "install", "cache-3a2d7ac4", "./cache")
	app := func(name, values string) string { return stack.Chart(name, "chart: ./app, values: {"+values+"}") }
	const first = "tag: 16.4-alpine, replicas: 2, flag: old"
	s.Resources(app("risky", first), app("sound", first))
	s.Up("--skip-preview")

	s.Resources(app("risky", "tag: 17.0-alpine, replicas: 0, flag: old"), app("sound", "tag: 16.5-alpine, replicas: 1, flag: new"),
		stack.Chart("cache", "chart: ./cache, takeOwnership: true"), stack.Chart("queue", "chart: ./cache, takeOwnership: true"))
	inEachMode(k, s, func(mode, report string) {
		report = mode + "\n" + report
		e2e.AssertLine(t, report, "risky! major version", "postgres:16.4-alpine => 17.0-alpine", "risky-db")
		e2e.AssertLine(t, report, "risky! scale to zero", "risky-worker")
		e2e.AssertLine(t, report, "risky! certificate", "risky-tls", "risky-web")
		if mode == "offline" {
			e2e.AssertLine(t, report, "cache? whether takeOwnership misses a release")
		} else {
			e2e.AssertLine(t, report, "cache! nothing adopted", "`name: cache-3a2d7ac4`")
		}
		for _, twin := range []string{"sound! major version", "sound! scale to zero", "sound! certificate", "sound? whether there is", "queue! nothing adopted"} {
			e2e.AssertNoLine(t, report, twin)
		}
	})
}

func TestARemovalSaysWhatItLeavesBehind(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	operator := func(name string) {
		group := name + "." + e2e.Group(k)
		s.Chart(name, map[string]string{"crds/widgets.yaml": e2e.WidgetCRD(group, e2e.AnySpec), "templates/all.yaml": e2e.Deployment(name, "")})
		s.Templates(name+"-user", e2e.Widget(group, name+"-widget", "{}"))
	}
	operator("missed")
	operator("unneeded")
	s.Templates("db", databaseSet("db", "16"))
	s.Templates("scratch", strings.Replace(databaseSet("scratch", "16"), "spec: {", "spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, ", 1))
	s.Config("helmchain:protectData", "false")
	chart := func(name string, options ...string) string { return stack.Chart(name, "chart: ./"+name, options...) }
	s.Resources(chart("missed"), chart("missed-user", stack.DependsOn("missed")), chart("unneeded"), chart("unneeded-user", stack.DependsOn("unneeded")),
		chart("db"), chart("scratch"))
	s.Up("--skip-preview")

	// With no program, the releases are found by their records, and every instance goes.
	shown := s.Must("destroy", "--preview-only")
	e2e.AssertLine(t, shown, "leftover claims: uninstalling release "+k.Namespace+"/db", "data-db-0")
	e2e.AssertNoLine(t, shown, "orphaned instances")

	s.Resources(chart("missed-user"))
	inEachMode(k, s, func(mode, report string) {
		report = mode + "\n" + report
		e2e.AssertLine(t, report, "db! leftover claims", "data-db-0")
		e2e.AssertLine(t, report, "missed! orphaned instances", "missed-widget")
		e2e.AssertNoLine(t, report, "scratch! leftover claims")
		e2e.AssertNoLine(t, report, "unneeded! orphaned instances")
		assert.Equal(t, mode != "admin", e2e.HasLine(report, "unneeded? whether instances of widgets."), report)
	})
}

func TestStrictRisksStopAnUpdateAndARemoval(t *testing.T) {
	k, s := start(t)
	s.Templates("app", databaseSet("{{ .Release.Name }}", "{{ .Values.tag }}"))
	s.Templates("idle", e2e.ConfigMap("idle", "{}"))
	chart := func(name, tag string) string {
		return stack.Chart(name, "chart: ./app, strictChecks: [major version, leftover claims], values: {tag: "+tag+"}")
	}
	idle := stack.Chart("idle", "chart: ./idle, strictChecks: [leftover claims]")
	s.Resources(chart("db", "16"), chart("old", "16"), idle)
	s.Up("--skip-preview")

	s.Resources(chart("db", "17"), chart("old", "16"), idle)
	e2e.AssertLine(t, s.Fails("up", "--yes", "--skip-preview"), "postgres:16 => 17", "major version")
	assert.Len(t, stack.History(k, "db"), 1)

	// Under a new name, the release would start on empty claims.
	s.Resources(strings.Replace(chart("db", "16"), "chart: ./app", "chart: ./app, name: renamed", 1), chart("old", "16"), idle)
	e2e.AssertLine(t, s.Fails("up", "--yes", "--skip-preview"), "data-db-0", "leftover claims")
	assert.NotNil(t, k.Get("StatefulSet", "db"))

	s.Resources(chart("db", "16.1"))
	e2e.AssertLine(t, s.Fails("up", "--yes", "--skip-preview", "--continue-on-error"), "data-old-0", "leftover claims")
	assert.NotNil(t, k.Get("StatefulSet", "old"))
	assert.Nil(t, k.Get("ConfigMap", "idle"))
}

func TestARetainedChartLosesNoData(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	s.Templates("app", e2e.Claim("{{ .Release.Name }}-data"))
	s.Resources(stack.Chart("app", "chart: ./app"), stack.Chart("twin", "chart: ./app"))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app", "retainOnDelete: true"), stack.Chart("twin", "chart: ./app"))
	s.Up("--skip-preview")
	assert.Len(t, stack.History(k, "app"), 1)

	shown := s.Must("destroy", "--preview-only")
	e2e.AssertLine(t, shown, "data loss", "twin-data")
	assert.NotContains(t, shown+s.Summary(), "app-data")

	// The engine drops the old release without uninstalling it.
	s.Resources(stack.Chart("app", "chart: ./app, name: renamed"), stack.Chart("twin", "chart: ./app"))
	shown = s.Up()
	assert.NotContains(t, shown, "data loss")
	e2e.AssertLine(t, shown, "leaves release "+k.Namespace+"/app running")
	assert.NotNil(t, k.Get("PersistentVolumeClaim", "app-data"))

	// The new release is not retained.
	e2e.AssertLine(t, s.Must("destroy", "--preview-only"), "data loss", "renamed-data")
}

func TestAChartThatAFailedUpdateStoppedRetainingLosesItsData(t *testing.T) {
	_, s := start(t)
	s.Templates("app", e2e.Claim("data"))
	s.Templates("idle", e2e.ConfigMap("idle", "{}"))
	idle := stack.Chart("idle", "chart: ./idle")
	s.Resources(stack.Chart("app", "chart: ./app", "retainOnDelete: true"), idle)
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1, exports: {never: {kind: ConfigMap, name: idle, jsonPath: '{.data.never}'}}"), idle)
	s.Fails("up", "--yes", "--skip-preview")

	s.Resources(idle)
	e2e.AssertLine(t, s.Preview(), "the removal of app will be refused")
}
