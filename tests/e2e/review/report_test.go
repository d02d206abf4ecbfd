package review_test

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func actions(s *stack.Stack) map[string]string {
	all := map[string]string{}
	for name, document := range s.Documents() {
		all[name] = document.Action
	}
	return all
}

func TestAReportHasEachReleaseOfEveryProviderAndNoSecret(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	s.Templates("old", e2e.Claim("data"))
	s.Templates("app", e2e.Widget(group, "w", `{colour: "{{ .Values.colour }}", login: "{{ .Values.login | upper }}"}`),
		"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ .Values.login }}, fixed: from-the-chart}}")
	other := stack.Provider("other", "")
	app := func(colour, login string) string {
		return stack.Chart("app", "chart: ./app, values: {colour: "+colour+", login: "+secret(s, login)+"}", stack.DependsOn("crds"), stack.Using("other"))
	}
	s.Config("helmchain:reportDir", stack.ReportDir)
	s.Resources(other, stack.Chart("crds", "chart: ./crds"), stack.Chart("old", "chart: ./old"), app("red", password))
	s.Up()
	assert.Equal(t, map[string]string{"crds": "install", "old": "install", "app": "install"}, actions(s), "the update leaves its preview's report")
	assert.Len(t, s.ReportFiles("objects/*"), 3)

	s.Write("report/releases/mine.json", "{}")
	s.AllowDataLoss(k.Namespace + "/PersistentVolumeClaim/data")
	s.Resources(other, stack.Chart("crds", "chart: ./crds"), app("blue", password+"-staple"))
	s.Preview()
	assert.Equal(t, map[string]string{"crds": "unchanged", "old": "uninstall", "app": "upgrade", "": ""}, actions(s))
	documents := s.Documents()
	document := documents["app"]
	assert.Equal(t, "helmchain.release/1", document.Format)
	assert.Equal(t, 2, document.Counts["change"])
	assert.Contains(t, document.Steps, stack.Step{
		Action: "update", Object: stack.Ref{Group: group, Kind: "Widget", Namespace: k.Namespace, Name: "w"},
		Edits: []stack.Edit{{Path: "spec.colour", Old: "red", New: "blue"}, {Path: "spec.login", Old: "[secret]", New: "[secret]"}},
	})
	require.Len(t, documents["old"].Steps, 1)
	assert.True(t, documents["old"].Steps[0].LosesData)

	objects := slices.Collect(maps.Values(s.ReportFiles("objects/*")))
	require.Len(t, objects, 1, "only a changed release has its objects")
	assert.Contains(t, objects[0], "colour: blue")
	assert.Contains(t, objects[0], "fixed: "+base64.StdEncoding.EncodeToString([]byte("[secret]")))

	summary := s.Summary()
	e2e.AssertLine(t, summary, "| `app` | **upgrade** |", "2 to change")
	e2e.AssertLine(t, summary, "Unchanged: `crds`")
	e2e.AssertLine(t, summary, "**data loss** in `old`", "PersistentVolumeClaim "+k.Namespace+"/data")
	e2e.AssertLine(t, summary, `-->|"Widget"|`)
	e2e.AssertLine(t, summary, `["app<br>upgrade"]:::changed`)
	e2e.AssertLine(t, summary, "<details><summary><code>app</code>")
	assert.NotContains(t, summary, "Not reported")
	for name, text := range s.ReportFiles("*/*") {
		for _, form := range []string{"horse", "HORSE", "Y29ycmVjdC", "from-the-chart", "ZnJvbS10aGUt"} {
			assert.NotContains(t, text+summary, form, name)
		}
	}

	s.Up("--skip-preview")
	s.Preview()
	assert.Equal(t, map[string]string{"crds": "unchanged", "app": "unchanged", "": ""}, actions(s))
	assert.Empty(t, s.ReportFiles("objects/*"))
	assert.Equal(t, "{}", s.ReportFiles("*/*")["releases/mine.json"])
}

func TestAFailedPreviewWritesItsReport(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	s.Templates("app", strings.Replace(e2e.Deployment("web", ""), "replicas: 1", "replicas: {{ required \"set replicas\" .Values.replicas }}", 1))
	for program, message := range map[string]string{
		stack.Chart("app", "chart: ./app"):     "set replicas",
		stack.Chart("app", "chart: ./nowhere"): "nowhere",
	} {
		s.Resources(program)
		s.Fails("preview")
		assert.Contains(t, s.Documents()["app"].Error, message)
		assert.Contains(t, s.Summary(), "**The preview failed**")
		assert.Contains(t, s.Summary(), message)
	}

	s.Resources(stack.Chart("app", "chart: ./app, values: {replicas: -1}"))
	s.Fails("preview")
	document := s.Documents()["app"]
	require.Len(t, document.Findings, 1)
	finding := document.Findings[0]
	assert.Equal(t, []string{"error", "validation", "spec.replicas", "Deployment " + k.Namespace + "/web"},
		[]string{finding.Severity, finding.Check, finding.Path, finding.Object.String()})
	assert.Len(t, document.Steps, 1)
	assert.Len(t, s.ReportFiles("objects/*"), 1)

	s.Resources(stack.Chart("app", "chart: ./app, values: {replicas: 1}"))
	s.Preview()
	assert.NotContains(t, s.Summary(), "failed**")
	s.Preview("--target", "**::nothing")
	assert.Equal(t, map[string]string{"app": "skipped"}, actions(s))

	s.Config("helmchain:previewMode", "nonsense")
	s.Fails("preview")
	assert.Contains(t, s.Summary(), "settings are not valid: previewMode")
	assert.NotContains(t, s.Documents(), "app")
}

func TestAProgramWithNoChartLeftReportsTheirRemoval(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	s.Templates("app", e2e.Claim("data"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Up()
	s.Program("")
	s.Preview()
	assert.Equal(t, map[string]string{k.Namespace + "/app": "uninstall"}, actions(s))
	e2e.AssertLine(t, s.Summary(), "**data loss**", "PersistentVolumeClaim")
}

func TestAReportNeverOverwritesAUsersFile(t *testing.T) {
	_, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Write("report/summary.md", "mine")
	s.Preview()
	assert.Len(t, s.ReportFiles("*"), 1, "nothing is written unless it is asked for")
	s.WantReport()
	assert.Contains(t, s.Fails("preview"), "summary.md is not from a report")
	assert.Equal(t, "mine", s.Summary())
}
