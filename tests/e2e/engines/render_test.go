package engines_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// writeDivergent writes a chart that each engine renders in its own way.
func writeDivergent(k *cluster.Kube, s *stack.Stack) {
	s.Chart("app", map[string]string{
		"values.yaml": "limits: {cpu: null, memory: 1}\n---\nsecond: read\n",
		"templates/a.yaml": e2e.ConfigMap("settings",
			`{keys: "{{ keys .Values.limits | sortAlpha | join "," }}", chart: "{{ kindOf .Chart }}", second: "{{ .Values.second }}"}`) + "\n\n\n",
		"templates/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: text}\ndata:\n  kept: |+\n    line  \n\n---\n# only a comment\n",
		"templates/c.yaml": "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\nmetadata: {name: " + k.Namespace + "}\n" +
			"---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " + k.Namespace + "}, value: 1}\n" +
			"---\n{apiVersion: v1, kind: Endpoints, metadata: {name: unsorted}}\n",
		"templates/hook.yaml": e2e.Annotated(e2e.ConfigMap("hook", "{shade: before}"), "helm.sh/hook: pre-install") + "\n",
	})
}

type rendered struct {
	Manifest string
	Hooks    []struct{ Path, Manifest string }
}

func printed(t *testing.T, s *stack.Stack, major int, args ...string) (r rendered) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(s.Helm(major, append(args, "--output", "json")...)), &r))
	return r
}

func TestEachVersionStoresWhatItsCLIRenders(t *testing.T) {
	k, s := start(t)
	writeDivergent(k, s)
	helms := map[int]rendered{}
	for _, major := range []int{3, 4} {
		helms[major] = printed(t, s, major, "install", "app", "./app", "--dry-run=server")
	}
	require.NotEqual(t, helms[3], helms[4])

	app(s, "")
	s.Up("--skip-preview")
	assert.Equal(t, helms[3], printed(t, s, 3, "status", "app"), "the default")
	assert.Equal(t, map[string]any{"keys": "cpu,memory", "chart": "struct", "second": ""}, data(k, "settings"))

	app(s, "helmVersion: 3")
	s.Unchanged()

	app(s, "helmVersion: 4")
	for _, kubeconfig := range []string{"", stack.InNamespace(k.Kubeconfig(), k.Namespace)} {
		s.Kubeconfig(kubeconfig)
		said := s.Report("preview").Said("app")
		e2e.AssertLine(t, said, "helmVersion changed")
		e2e.AssertLine(t, said, `data.keys: "cpu,memory" => "memory"`)
		e2e.AssertLine(t, said, `data.chart: "struct" => "map"`)
		e2e.AssertLine(t, said, `data.second: "" => "read"`)
	}
	s.Up("--skip-preview")
	assert.Equal(t, helms[4], printed(t, s, 4, "status", "app"))
	assert.Equal(t, map[string]any{"kept": "line  \n\n\n"}, data(k, "text"))
	s.Refresh("--expect-no-changes")
	s.Unchanged()

	app(s, "")
	s.Up("--skip-preview")
	assert.Equal(t, helms[3], printed(t, s, 3, "status", "app"), "and back")
	assert.Equal(t, []string{"1 superseded", "2 superseded", "3 deployed"}, stack.History(k, "app"))
}

func TestAChartsOwnVersionWinsOverTheProviders(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.ConfigMap("{{ .Release.Name }}", `{chart: "{{ kindOf .Chart }}"}`))
	s.Resources(stack.Chart("follows", "chart: ./app"), stack.Chart("stays", "chart: ./app, helmVersion: 3"),
		stack.Manifests("plain", "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}]"))
	s.Up("--skip-preview")
	s.Config("helmchain:helmVersion", "4")
	e2e.AssertLine(t, s.Up(), `data.chart: "struct" => "map"`)
	assert.Equal(t, map[string]any{"chart": "map"}, data(k, "follows"))
	assert.Len(t, stack.History(k, "stays"), 1)
	assert.Len(t, stack.History(k, "plain"), 1)

	s.Resources(stack.Chart("follows", "chart: ./app, helmVersion: 5"))
	assert.Contains(t, s.Fails("preview"), "helmVersion must be 3 or 4")
	s.Resources(stack.Chart("follows", "chart: ./app"))
	s.Config("helmchain:helmVersion", "2")
	assert.Contains(t, s.Fails("preview"), "helmVersion must be 3 or 4")
}

func TestAChartThatNeedsHelm4SaysSo(t *testing.T) {
	const advice = "set helmVersion to 4"
	for name, c := range map[string]struct {
		value   string
		advised bool
	}{
		"a new function":        {`{{ durationSeconds 1 }}`, true},
		"a new function in tpl": {`{{ tpl "{{ durationSeconds 1 }}" . }}`, true},
		"its own check":         {`{{ if semverCompare "<4" .Capabilities.HelmVersion.Version }}{{ fail "too old" }}{{ end }}1`, true},
		"no function at all":    {`{{ mustToBraille 1 }}`, false},
		"a missing value":       {`{{ required "upgrade to Helm 4" .Values.absent }}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			k, s := start(t)
			s.Templates("app", e2e.ConfigMap("settings", `{value: "`+c.value+`"}`))
			app(s, "")
			assert.Equal(t, c.advised, strings.Contains(s.Fails("preview"), advice))
			app(s, "helmVersion: 4")
			if !c.advised {
				assert.NotContains(t, s.Fails("preview"), advice)
				return
			}
			s.Up("--skip-preview")
			assert.Equal(t, map[string]any{"value": "1"}, data(k, "settings"))
		})
	}
}

func TestHelm4sPostRendererGetsTheHooks(t *testing.T) {
	k, s := start(t)
	writeDivergent(k, s)
	script := s.Write("plugins/edit/edit.sh", "#!/bin/sh\nsed s/before/after/\necho '---'\necho '{apiVersion: v1, kind: Secret, metadata: {name: added}}'\n")
	require.NoError(t, os.Chmod(script, 0o755))
	s.Write("plugins/edit/plugin.yaml", fmt.Sprintf("{apiVersion: v1, type: postrenderer/v1, name: edit, version: 1.0.0, runtime: subprocess, "+
		"runtimeConfig: {platformCommand: [{command: %q}]}}", script))
	s.Env("HELM_PLUGINS", filepath.Dir(filepath.Dir(script)))
	helms := printed(t, s, 4, "install", "app", "./app", "--dry-run=server", "--post-renderer", "edit")

	app(s, fmt.Sprintf("helmVersion: 4, postRenderer: {command: %q}", script))
	s.Up("--skip-preview")
	assert.Equal(t, helms, printed(t, s, 4, "status", "app"))
	assert.Equal(t, map[string]any{"shade": "after"}, data(k, "hook"))
	assert.NotNil(t, k.Get("Secret", "added"))
}

func TestNeitherEnginesFailureShowsASecret(t *testing.T) {
	for _, major := range []string{"3", "4"} {
		t.Run(major, func(t *testing.T) {
			_, s := start(t)
			s.Write("secret.txt", "correct-horse")
			for _, failure := range []string{`{{ fail (b64enc .Values.login) }}`, `{{ include (b64enc .Values.login) . }}`} {
				s.Templates("app", `{{ if eq (sha1sum .Values.login) (sha1sum (print "correct" "-horse")) }}`+failure+`{{ end }}`)
				app(s, "helmVersion: "+major+", values: {login: {fn::secret: {fn::readFile: ./secret.txt}}}")
				output := s.Fails("preview")
				e2e.AssertLine(t, output, "app/templates/all.yaml:1", "the message depends on a secret")
				assert.NotContains(t, output, "Y29ycmVjdC")
			}
		})
	}
}
