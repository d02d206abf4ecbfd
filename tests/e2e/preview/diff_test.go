package preview_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// wideSpec has so many fields that listing each change would bury the rest of a diff.
func wideSpec(description string) string {
	var fields []string
	for i := range 200 {
		fields = append(fields, fmt.Sprintf("field%d: {type: string, description: %s}", i, description))
	}
	return "{type: object, properties: {" + strings.Join(fields, ", ") + "}}"
}

func TestDiffShowsObjectsFieldsAndHooks(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", files{
		"templates/web.yaml":      strings.Replace(e2e.Deployment("web", ""), "replicas: 1", "replicas: {{ .Values.replicas }}", 1),
		"templates/settings.yaml": e2e.ConfigMap("settings", `{motto: '{{ .Values.motto | upper }}'}`),
		"templates/optional.yaml": e2e.ConfigMap("{{ .Values.optional }}", "{}"),
		"templates/steady.yaml":   e2e.ConfigMap("steady", "{text: only-in-the-manifest}"),
		"templates/random.yaml":   e2e.ConfigMap("random", `{token: '{{ randAlpha 12 }}', stamp: '{{ now | unixEpoch }}'}`),
		"templates/crd.yaml":      e2e.WidgetCRD(e2e.Group(k), wideSpec("'{{ .Values.motto }}'")),
		"templates/hooks.yaml": e2e.Documents(
			e2e.Job("migrate", "{helm.sh/hook: pre-upgrade}", ""),
			e2e.Job("announce", "{helm.sh/hook: post-upgrade}", ""),
			e2e.Job("farewell", "{helm.sh/hook: pre-delete}", "")),
	})
	s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, values: {replicas: 1, motto: before, optional: leaving}, namespace: "+k.Namespace))
	s.Up("--skip-preview")
	state := s.Stdout("stack", "export", "--show-secrets")
	assert.Contains(t, state, "before")
	assert.NotContains(t, state, "only-in-the-manifest")

	app := stack.Chart("app", "chart: ./app, skipAwait: true, values: {replicas: 3, motto: after, optional: arriving}, namespace: "+k.Namespace)
	s.Resources(app)
	assertObjects := func(shown string) {
		t.Helper()
		e2e.AssertLine(t, shown, "+ ConfigMap "+k.Namespace+"/arriving")
		e2e.AssertLine(t, shown, "- ConfigMap "+k.Namespace+"/leaving")
		e2e.AssertLine(t, shown, "~ ConfigMap "+k.Namespace+"/settings")
		e2e.AssertLine(t, shown, "~ Deployment "+k.Namespace+"/web")
		e2e.AssertLine(t, shown, "~ CustomResourceDefinition widgets."+e2e.Group(k))
		e2e.AssertLine(t, shown, "pre-upgrade", "Job "+k.Namespace+"/migrate")
		e2e.AssertLine(t, shown, "post-upgrade", "Job "+k.Namespace+"/announce")
		assert.NotContains(t, shown, "farewell")
		assert.NotContains(t, shown, "steady")
	}
	shown, text := passes(t, s).infos("app"), s.Preview("--diff")
	assertObjects(shown)
	e2e.AssertLine(t, shown, "spec.replicas: 1 => 3")
	e2e.AssertLine(t, shown, `data.motto: "BEFORE" => "AFTER"`)
	e2e.AssertLine(t, shown, "data.token", "generated")
	e2e.AssertLine(t, shown, "data.stamp", "generated")
	assert.Less(t, strings.Count(shown, "\n"), 40, "the CRD's 200 changes should be summarised")
	for line := range strings.Lines(shown) {
		assert.Contains(t, text, strings.TrimSpace(line), "--diff and --json should say the same")
	}

	s.Resources(app, previewMode("offline"))
	offline := passes(t, s).infos("app")
	assertObjects(offline)
	e2e.AssertLine(t, offline, `data.motto: "BEFORE" => "AFTER"`)
}

func TestOnlyAChangeToAChartsContentIsAnUpdate(t *testing.T) {
	k, s := shared.New(t)
	resources := map[string]string{}
	for _, name := range []string{"template", "subchart", "touched", "ignored", "moved"} {
		s.Chart(name, files{
			".helmignore":                    "*.txt\n",
			"scratch.txt":                    "one",
			"templates/main.yaml":            e2e.ConfigMap(name, `{a: one, token: '{{ randAlpha 8 }}'}`),
			"charts/sub/Chart.yaml":          "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
			"charts/sub/templates/main.yaml": e2e.ConfigMap(name+"-sub", "{a: one}"),
		})
		resources[name] = stack.Chart(name, "chart: ./"+name+", namespace: "+k.Namespace)
	}
	s.Resources(slices.Sorted(maps.Values(resources))...)
	s.Up("--skip-preview")

	s.Write("template/templates/main.yaml", e2e.ConfigMap("template", "{a: two}"))
	s.Write("subchart/charts/sub/templates/main.yaml", e2e.ConfigMap("subchart-sub", "{a: two}"))
	later := time.Now().Add(time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(s.Dir, "touched/templates/main.yaml"), later, later))
	s.Write("ignored/scratch.txt", "two")
	require.NoError(t, os.Rename(filepath.Join(s.Dir, "moved"), filepath.Join(s.Dir, "elsewhere")))
	resources["moved"] = stack.Chart("moved", "chart: ./elsewhere, namespace: "+k.Namespace)
	s.Resources(slices.Sorted(maps.Values(resources))...)

	d := passes(t, s)
	assert.Equal(t, map[string]string{
		"template": "update", "subchart": "update", "touched": "same", "ignored": "same", "moved": "same",
	}, d.releases())
	e2e.AssertLine(t, d.infos("template"), `data.a: "one" => "two"`)
	e2e.AssertLine(t, d.infos("subchart"), "~ ConfigMap "+k.Namespace+"/subchart-sub")
}

func TestUnchangedChartNeverFailsAPreview(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	k.Apply(e2e.Documents(e2e.WidgetCRD(group, sizedSpec), e2e.Widget(group, "served", "{}"), e2e.ConfigMap("licence", "{}")))
	s.Templates("picky", e2e.ConfigMap("picky", "{}"),
		`{{ if not (lookup "v1" "ConfigMap" .Release.Namespace "licence") }}{{ fail "the licence is gone" }}{{ end }}`)

	s.Templates("orphan", needs(group+"/v1"), e2e.Widget(group, "orphan", "{size: 1}"))
	orphan := stack.Chart("orphan", "chart: ./orphan, namespace: "+k.Namespace)
	s.Resources(stack.Chart("picky", "chart: ./picky, namespace: "+k.Namespace), orphan)
	s.Up("--skip-preview")

	k.Delete("ConfigMap", "licence")
	k.Delete("CustomResourceDefinition", "widgets."+group)
	k.Eventually("the CRD to go", func() bool { return k.Get("CustomResourceDefinition", "widgets."+group) == nil })
	assert.Equal(t, map[string]string{"picky": "same", "orphan": "same"}, passes(t, s, "--expect-no-changes").releases())

	s.Resources(stack.Chart("picky", "chart: ./picky, values: {changed: true}, namespace: "+k.Namespace), orphan)
	assert.Contains(t, fails(t, s).errors("picky"), "the licence is gone")
}
