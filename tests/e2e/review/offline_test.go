package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestOfflineFieldsComeFromTheStoredValuesWhereDigestsAgree(t *testing.T) {
	k, s := start(t)
	k.Apply(e2e.ConfigMap("outside", "{region: north}"))
	templates := func(shape string) {
		s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}", login: "{{ .Values.login | b64enc }}"}`),
			e2e.ConfigMap("edited", "{shape: "+shape+"}"),
			e2e.ConfigMap("looking", `{region: "{{ dig "data" "region" "assumed" (lookup "v1" "ConfigMap" .Release.Namespace "outside") }}", colour: "{{ .Values.colour }}"}`),
			e2e.InContainer(e2e.Job("migrate", `{helm.sh/hook: "pre-install,pre-upgrade"}`, ""), `args: ["{{ .Values.colour }}"]`))
	}
	program := func(file, login string) {
		s.Write("values.yaml", file)
		s.Resources(stack.Chart("app", "chart: ./app, valueYamlFiles: [{fn::fileAsset: values.yaml}], values: {login: "+login+"}"))
	}
	templates("round")
	program("colour: red", secret(s, password))
	s.Up("--skip-preview")

	templates("square")
	program("colour: blue", "public")
	s.Kubeconfig("")
	shown := said(s)
	e2e.AssertLine(t, shown, `data.colour: "red" => "blue"`)
	e2e.AssertLine(t, shown, "data.login: [secret] => ")
	e2e.AssertLine(t, shown, "/migrate (pre-upgrade hook)", `"red" => "blue"`)
	// Neither renders as it was applied. With a lookup of a ConfigMap, nothing tells an edited text from one that was looked up.
	e2e.AssertLine(t, shown, "~ ConfigMap "+k.Namespace+"/edited (fields not known)")
	e2e.AssertLine(t, shown, "/looking", `data.colour: "red" => "blue"`)
	e2e.AssertLine(t, shown, "depend on the cluster", "/edited", "/looking")
	assert.NotContains(t, shown, "assumed")
	assert.NotContains(t, shown, "Y29ycmVjdC")
}

func TestGoingOfflineIsAWarningUnlessItWasAskedFor(t *testing.T) {
	_, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.WantReport()
	s.Kubeconfig("")
	s.Preview()
	assert.Regexp(t, "### Warnings\n\n.*previewing offline", s.Summary())

	s.Config("helmchain:previewMode", "offline")
	assert.Contains(t, s.Preview(), "previewing offline")
	assert.NotContains(t, s.Summary(), "### Warnings")
	assert.Contains(t, s.Summary(), "since this preview is offline")
}

func TestOfflineTheOldVersionIsFetched(t *testing.T) {
	k, s := start(t)
	repository := chartserver.NewRepository(t, chartserver.Options{})
	for version, days := range map[string]string{"1.0.0": "30", "1.1.0": "7"} {
		repository.Publish(chartserver.Chart{Name: "app", Version: version, Files: map[string]string{
			"templates/all.yaml":   e2e.ConfigMap("settings", "{retention: "+days+"d}"),
			"templates/store.yaml": strings.Replace(store, "example.invalid/db", "example.invalid/db:"+version, 1),
		}})
	}
	program := func(version string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: app, version: %q, repositoryOpts: {repo: %q}, skipAwait: true, values: {size: 8Gi}", version, repository.URL)))
	}
	program("~1.0")
	s.Up("--skip-preview")
	program("1.1.0")
	s.Kubeconfig("")
	s.Env("HELMCHAIN_CACHE_DIR", t.TempDir())
	e2e.AssertLine(t, said(s), "~ ConfigMap "+k.Namespace+"/settings", `data.retention: "30d" => "7d"`)

	repository.Put("app-1.0.0.tgz", []byte("withdrawn"))
	s.Env("HELMCHAIN_CACHE_DIR", t.TempDir())
	// Of a published chart, the state keeps little more than the StatefulSets.
	shown := said(s)
	e2e.AssertLine(t, shown, "~ ConfigMap "+k.Namespace+"/settings (fields not known)")
	e2e.AssertLine(t, shown, "db:1.0.0 => 1.1.0")
}

// store has what real charts do: a password that is generated and looked up, its checksum, and more rights than most.
const store = `{{- $found := lookup "v1" "Secret" .Release.Namespace "db" }}
{{- if and .Values.strict .Release.IsUpgrade (not $found) }}{{ fail "give the present password" }}{{ end }}
{{- $password := dig "data" "password" (randAlphaNum 16 | b64enc) $found }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: {{ $password }} }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db, tier: back}, annotations: {checksum: "{{ sha256sum $password }}"}}
    spec: {hostNetwork: true, containers: [{name: db, image: example.invalid/db}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ .Values.size }} }}}}]`

func TestOfflineImmutableFieldsAreCheckedAsOnline(t *testing.T) {
	k, s := start(t)
	job := func(task string) string { return e2e.InContainer(e2e.Job("load", "{}", ""), "args: ["+task+"]") }
	program := func(inputs string) { s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, "+inputs)) }
	s.Templates("app", store, job("first"))
	program("values: {size: 8Gi}")
	s.Up("--skip-preview")
	s.Kubeconfig("")

	program("description: nothing, values: {size: 8Gi}")
	shown := said(s)
	for _, risk := range []string{"privilege", "restart", "image"} {
		e2e.AssertNoLine(t, shown, "! "+risk)
	}
	e2e.AssertLine(t, shown, "generated", "Secret "+k.Namespace+"/db", "StatefulSet "+k.Namespace+"/db")
	e2e.AssertLine(t, shown, "what only the cluster knows")

	// As many do, the chart now refuses an upgrade unless it finds its password.
	program("values: {size: 16Gi, strict: true}, recreate: [{kind: StatefulSet}]")
	shown = said(s)
	e2e.AssertLine(t, shown, "! recreated", "StatefulSet", "its pods and claims stay")
	e2e.AssertLine(t, shown, "! storage", "data-db-0", "not checked")
	e2e.AssertLine(t, shown, "Secret "+k.Namespace+"/db", "placeholders")

	// The chart that was deployed is gone once its templates are edited.
	s.Templates("app", strings.Replace(store, "{app: db}", "{app: db, tier: back}", 1), job("second"))
	program("values: {size: 16Gi}")
	findings := func() []string {
		return slices.DeleteFunc(strings.Split(s.Fails("preview"), "\n"), func(line string) bool { return !strings.HasSuffix(line, "[immutable]") })
	}
	offline := findings()
	for _, field := range []string{"volumeClaimTemplates", "selector", "args"} {
		assert.Contains(t, strings.Join(offline, "\n"), field)
	}
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	assert.Equal(t, findings(), offline)
}

func TestWithoutTheRecordsOnlyAVouchedOldValueIsShown(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}", login: plain}`))
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: red}"))
	s.Up("--skip-preview")
	// As a run would that was killed before it stored its state.
	k.Merge("ConfigMap", "settings", "helm", `{"data": {"login": "`+password+`"}}`)
	viewer, _ := k.Account("view", true)
	s.Kubeconfig(viewer)
	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}"))
	shown := said(s)
	e2e.AssertLine(t, shown, `data.colour: "red" => "blue"`)
	e2e.AssertLine(t, shown, `data.login: (hidden) => "plain"`)
}
