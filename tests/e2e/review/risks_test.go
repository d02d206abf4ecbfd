package review_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestARiskyUpdateOpensWithItsCountsAndRisks(t *testing.T) {
	k, s := start(t)
	ns := k.Namespace + "/"
	s.Templates("app", e2e.ConfigMap("settings", `{colour: "{{ .Values.colour }}"}`),
		e2e.When("not .Values.risky", e2e.Claim("data")),
		e2e.When(".Values.risky", fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %s-extra},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: app, namespace: %[1]s}]}`, k.Namespace)),
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: app}, rules: [{apiGroups: [""], verbs: [get], resources: [{{ if .Values.risky }}secrets, {{ end }}pods]}]}`,
		e2e.InContainer(withImage(e2e.Deployment("web", ""), `example.invalid/app:{{ if .Values.risky }}2{{ else }}1{{ end }}`), "securityContext: {privileged: {{ .Values.risky }} }"),
		`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: {{ if .Values.risky }}LoadBalancer{{ else }}ClusterIP{{ end }}, ports: [{port: 80}]}}`,
		e2e.InContainer(e2e.Job("seed", "{}", ""), `args: ["{{ .Values.risky }}"]`),
		e2e.InContainer(e2e.Job("migrate", `{helm.sh/hook: "pre-install,pre-upgrade"}`, ""), "args: [migrate, {{ if .Values.risky }}reset{{ else }}up{{ end }}]"))
	preview := func(values string) string {
		s.Resources(stack.Chart("app", "chart: ./app, recreate: [{kind: Job}], values: {"+values+"}"))
		return said(s)
	}
	s.AllowDataLoss(ns + "PersistentVolumeClaim/data")
	preview("risky: false, colour: red")
	s.Up("--skip-preview")

	lines := strings.Split(preview("risky: true, colour: red"), "\n")
	require.Greater(t, len(lines), 10)
	for i, want := range []string{
		"upgrade app 1.0.0 as revision 2: 1 to add, 3 to change, 1 to recreate, 1 to remove, 1 hook to run",
		"! data loss: PersistentVolumeClaim " + ns + "data",
		"! recreated: Job " + ns + "seed",
		"-extra gives ClusterRole cluster-admin in the whole cluster to ServiceAccount " + ns + "app",
		"! grant: Role " + ns + "app gains get on secrets",
		"! privilege: Deployment " + ns + "web gets privileged=true in main",
		"! exposure: Service " + ns + "web opens a LoadBalancer on port 80",
		"! hook: pre-upgrade Job " + ns + "migrate has changed",
		"image: example.invalid/app:1 => 2 in Deployment " + ns + "web",
		"restart: Deployment " + ns + "web",
	} {
		assert.Contains(t, lines[i], want)
	}
	e2e.AssertLine(t, strings.Join(lines, "\n"), "~ Job "+ns+"migrate (pre-upgrade hook)", `args[*]: "up" => "reset"`)

	harmless := strings.Split(preview("risky: false, colour: blue"), "\n")
	assert.Contains(t, harmless, "hook: pre-upgrade Job "+ns+"migrate")
	assert.Empty(t, slices.DeleteFunc(harmless, func(line string) bool { return !strings.HasPrefix(line, "!") }))
}

func TestWhatManyObjectsShareIsSaidOnceAndInColour(t *testing.T) {
	_, s := start(t)
	s.Templates("app", "{{ range until 30 }}\n---\n"+e2e.Annotated(e2e.ConfigMap("c{{ . }}", "{}"), `version: "{{ $.Values.version }}"`)+"{{ end }}",
		e2e.ConfigMap("{{ .Values.version }}", "{}"),
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: app}, rules: [
  {{ range .Values.resources }}{apiGroups: [""], verbs: [get, list], resources: [{{ . }}]}, {{ end }}]}`)
	s.Resources(stack.Chart("app", "chart: ./app, values: {version: one, resources: [pods, services, events]}"))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app, values: {version: two, resources: [endpoints, events, pods, services]}"))
	shown := said(s)
	e2e.AssertLine(t, shown, "~ each ConfigMap: ", `metadata.annotations.version: "one" => "two"`)
	e2e.AssertLine(t, shown, "gains get,list on endpoints")
	assert.Less(t, strings.Count(shown, "\n"), 8, shown)

	coloured := s.Preview("--color", "always")
	colours := map[string]bool{}
	for _, start := range []string{`\+ ConfigMap`, "- ConfigMap", "~ each ConfigMap", "! grant"} {
		found := regexp.MustCompile("\x1b\\[38;5;(\\d+)m" + start).FindStringSubmatch(coloured)
		require.NotNil(t, found, "%s has no colour:\n%s", start, coloured)
		colours[found[1]] = true
	}
	assert.Len(t, colours, 4)
	assert.NotContains(t, s.Preview("--color", "never"), "\x1b")
}

func TestStricterCRDsAreOneWarningAndOnlyThoseWithInstances(t *testing.T) {
	k, s := start(t)
	spec := "{type: object, properties: {size: {type: integer, maximum: {{ .Values.most }} }}}"
	group := func(name string) string { return name + "." + e2e.Group(k) }
	ofStatus := strings.Replace(e2e.WidgetCRD(group("status"), e2e.AnySpec), "status: "+e2e.AnySpec, "status: "+spec, 1)
	s.Templates("app", e2e.WidgetCRD(group("a"), spec), e2e.WidgetCRD(group("b"), spec), e2e.WidgetCRD(group("unused"), spec), ofStatus,
		e2e.Widget(group("a"), "w", "{}"), e2e.Widget(group("b"), "w", "{}"), e2e.Widget(group("status"), "w", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app, values: {most: 9}"))
	s.Up("--skip-preview")
	s.Resources(stack.Chart("app", "chart: ./app, values: {most: 5}"))
	shown := said(s)
	assert.Equal(t, 1, strings.Count(shown, "may no longer accept"), shown)
	assert.Equal(t, 2, strings.Count(shown, "tightens the limits"), shown)
	e2e.AssertLine(t, shown, "widgets."+group("a"), "v1 tightens the limits of: spec.size")
	e2e.AssertLine(t, shown, "widgets."+group("b"), "v1 tightens the limits of: spec.size")
	e2e.AssertLine(t, shown, "spec.size maximum: 9 => 5")
}
