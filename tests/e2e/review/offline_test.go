package review_test

import (
	"fmt"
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
	// Neither renders as it was applied, so its old side would be a guess.
	e2e.AssertLine(t, shown, "~ ConfigMap "+k.Namespace+"/edited (fields not known)")
	e2e.AssertLine(t, shown, "~ ConfigMap "+k.Namespace+"/looking (fields not known)")
	assert.NotContains(t, shown, "assumed")
	assert.NotContains(t, shown, "Y29ycmVjdC")
}

func TestOfflineTheOldVersionIsFetched(t *testing.T) {
	k, s := start(t)
	repository := chartserver.NewRepository(t, chartserver.Options{})
	for version, days := range map[string]string{"1.0.0": "30", "1.1.0": "7"} {
		repository.Publish(chartserver.Chart{Name: "app", Version: version, Files: map[string]string{
			"templates/all.yaml": e2e.ConfigMap("settings", "{retention: "+days+"d}"),
		}})
	}
	program := func(version string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: app, version: %q, repositoryOpts: {repo: %q}", version, repository.URL)))
	}
	program("~1.0")
	s.Up("--skip-preview")
	program("1.1.0")
	s.Kubeconfig("")
	s.Env("HELMCHAIN_CACHE_DIR", t.TempDir())
	e2e.AssertLine(t, said(s), "~ ConfigMap "+k.Namespace+"/settings", `data.retention: "30d" => "7d"`)

	repository.Put("app-1.0.0.tgz", []byte("withdrawn"))
	s.Env("HELMCHAIN_CACHE_DIR", t.TempDir())
	e2e.AssertLine(t, said(s), "~ ConfigMap "+k.Namespace+"/settings (fields not known)")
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
