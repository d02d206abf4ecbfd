// Package released tests that what each released commit deployed and described goes on working with today's plugin.
package released

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

const own = "{{ .Release.Name }}-"

// eachRelease runs a test once for each released commit, with that commit's plugin installed.
func eachRelease(t *testing.T, test func(t *testing.T, k *cluster.Kube, s *stack.Stack, user string)) {
	t.Parallel()
	for _, commit := range tools.Releases {
		t.Run(commit, func(t *testing.T) {
			k, s := shared.New(t)
			require.NoError(t, s.UseProvider(commit))
			test(t, k, s, s.SignIn(k))
		})
	}
}

func writeCharts(k *cluster.Kube, s *stack.Stack) {
	group := e2e.Group(k)
	s.Chart("apis", map[string]string{
		"crds/folder.yaml":       e2e.WidgetCRD("folder."+group, e2e.AnySpec),
		"templates/widgets.yaml": e2e.WidgetCRD(group, e2e.AnySpec),
	})
	s.Templates("app", e2e.Claim(own+"data"), e2e.Widget(group, own+"widget", "{}"),
		e2e.ConfigMap(own+"config", `{colour: "{{ .Values.colour }}", login: "{{ .Values.password | sha256sum }}"}`),
		e2e.Annotated(e2e.ConfigMap(own+"script", "{}"), `helm.sh/hook: "pre-install,pre-upgrade"`),
		e2e.Job(own+"migrate", `{helm.sh/hook: "pre-install,pre-upgrade"}`, ""),
		e2e.Job(own+"backup", "{helm.sh/hook: pre-delete}", ""),
		e2e.When(".Values.broken", e2e.Job(own+"check", "{helm.sh/hook: post-upgrade}", "fail")))
}

// app is a Chart with a secret, and with every option that a record's digest covers.
func app(name, password, values string) string {
	return stack.Chart(name, fmt.Sprintf(`chart: ./app, description: pinned, labels: {team: shop}, skipCrds: true, crdPolicy: {upgrade: always},
      postRenderer: {command: cat}, values: {password: {fn::secret: {fn::readFile: ./%s}}, %s}`, password, values), stack.DependsOn("apis"))
}

func claims(k *cluster.Kube) (uids []string) {
	for _, claim := range k.List("PersistentVolumeClaim", "") {
		uids = append(uids, string(claim.GetUID()))
	}
	return uids
}

func writes(k *cluster.Kube, user string) (made []string) {
	for _, r := range k.Requests(user) {
		if r.IsWrite() && r.Code < 300 {
			made = append(made, fmt.Sprint(r.Code, " ", r.Object.Resource, "/", r.Object.Name))
		}
	}
	return made
}

func TestAStackOfAReleasedPluginGoesOnWithTodays(t *testing.T) {
	eachRelease(t, func(t *testing.T, k *cluster.Kube, s *stack.Stack, user string) {
		const first, second = "the-first-password", "the-second-password"
		s.Write("first", first)
		s.Write("second", second)
		writeCharts(k, s)
		apis := stack.Chart("apis", "chart: ./apis")
		s.Resources(apis, app("steady", "first", "colour: red"), app("failed", "first", "colour: red"))
		s.Up("--skip-preview")
		failing := []string{apis, app("steady", "first", "colour: red"), app("failed", "first", "colour: blue, broken: true")}
		s.Resources(failing...)
		s.Fails("up", "--skip-preview")
		data, login := claims(k), cluster.Field(k.Get("ConfigMap", "steady-config"), ".data.login")
		require.Len(t, data, 2)

		require.NoError(t, s.UseProvider(""))
		k.Release(k.Namespace, "failed-check")
		written := len(writes(k, user))
		s.Resources(append(failing, "outputs: {name: '${steady.name}', namespace: '${steady.namespace}', exported: '${steady.exported}'}\n")...)
		report := s.Report("up", "--skip-preview")
		assert.Equal(t, map[string]any{"name": "steady", "namespace": k.Namespace, "exported": map[string]any{}}, report.Outputs(), "it stored none of these")
		assert.Equal(t, []string{"same", "same", "update"}, append(append(report.Steps("apis"), report.Steps("steady")...), report.Steps("failed")...))
		assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, "failed"), "the failed revision is resumed")
		assert.NotContains(t, writes(k, user)[written:], "201 jobs/failed-migrate", "its finished hook doesn't run again")
		s.Unchanged()
		s.Refresh("--skip-preview", "--expect-no-changes")

		k.Patch("ConfigMap", "steady-config", "kubectl", "{data: {colour: edited}}")
		s.Up("--skip-preview", "--refresh")
		assert.Equal(t, "red", cluster.Field(k.Get("ConfigMap", "steady-config"), ".data.colour"))
		assert.Equal(t, []string{"1 deployed"}, stack.History(k, "steady"), "a repair makes no revision")

		s.Resources(apis, app("steady", "second", "colour: green"), app("failed", "first", "colour: green"))
		output := s.Up("--diff")
		assert.Contains(t, output, `data.colour: "red" => "green"`)
		for _, secret := range []string{first, second, login} {
			assert.NotContains(t, output+s.Saved().Text, secret)
		}
		assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, "steady"))
		assert.Equal(t, data, claims(k))
		assert.Contains(t, s.Helm(3, "get", "values", "steady", "--revision", "1"), first, "the released plugin's record is whole")

		s.Destroy("--skip-preview")
		assert.Subset(t, writes(k, user), []string{"201 jobs/steady-backup", "201 jobs/failed-backup"})
		assert.Empty(t, claims(k))
		assert.Empty(t, k.List("Job", ""))
		assert.Empty(t, k.List("Secret", "owner=helm"))
		assert.Len(t, k.List("ConfigMap", ""), 1, "only the cluster's CA is left")
		assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+e2e.Group(k)))
		assert.NotNil(t, k.Get("CustomResourceDefinition", "widgets.folder."+e2e.Group(k)))
	})
}

// Neither resource is in a position to show its state: one was never recorded, and --replace withholds the other's.
func TestAKilledInstallAndAForcedReplacementOfAReleasedPluginsReleaseGoOn(t *testing.T) {
	eachRelease(t, func(t *testing.T, k *cluster.Kube, s *stack.Stack, _ string) {
		s.Templates("app", e2e.Claim(own+"data"), e2e.When(".Values.slow", e2e.Job("slow", "{helm.sh/hook: post-install}", "held")))
		replaced := stack.Chart("replaced", "chart: ./app")
		s.Resources(replaced, stack.Chart("killed", "chart: ./app, values: {slow: true}", stack.DependsOn("replaced")))
		run := s.Start("up", "--skip-preview")
		run.WaitFor("waiting for Job")
		run.KillProvider()
		run.Fails()
		data := claims(k)

		require.NoError(t, s.UseProvider(""))
		k.Release(k.Namespace, "slow")
		report := s.Report("up", "--skip-preview", "--replace", "**Release::replaced")
		assert.Contains(t, strings.Join(report.Steps("replaced"), " "), "replace")
		for _, name := range []string{"replaced", "killed"} {
			assert.Equal(t, []string{"1 deployed"}, stack.History(k, name), name)
		}
		assert.Equal(t, data, claims(k))
	})
}

func TestTheDataOfAReleasedPluginsReleaseIsGuardedFromTheFirstUpdate(t *testing.T) {
	eachRelease(t, func(t *testing.T, k *cluster.Kube, s *stack.Stack, _ string) {
		s.Templates("app", e2e.Claim("data"), e2e.When("not .Values.bare",
			"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: '{{ randAlphaNum 9 }}'}}"))
		s.Resources(stack.Chart("app", "chart: ./app, allowDestructiveReplace: true"))
		s.Up("--skip-preview")
		data := claims(k)

		require.NoError(t, s.UseProvider(""))
		assert.Contains(t, s.Fails("preview"), "allowDestructiveReplace does not exist")
		s.Resources(stack.Chart("app", "chart: ./app, values: {bare: true}"))
		assert.Contains(t, stack.Remedy(s.Fails("up", "--skip-preview")), k.Namespace+"/Secret/login")
		s.Program("")
		assert.Contains(t, stack.Remedy(s.Fails("up", "--skip-preview")), k.Namespace+"/PersistentVolumeClaim/data")
		assert.Equal(t, data, claims(k))
		s.Destroy("--skip-preview")
		assert.Empty(t, claims(k))
	})
}

func TestAReleasedPluginsStateIsEnoughToCheckImmutableFieldsOffline(t *testing.T) {
	eachRelease(t, func(t *testing.T, _ *cluster.Kube, s *stack.Stack, _ string) {
		s.Templates("app", `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}, annotations: {checksum: "{{ randAlpha 9 }}"}}
    spec: {containers: [{name: db, image: example.invalid/db}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ .Values.size }} }}}}]`)
		s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, values: {size: 8Gi}"))
		s.Up("--skip-preview")

		require.NoError(t, s.UseProvider(""))
		s.Kubeconfig("")
		s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, values: {size: 16Gi}"))
		shown := s.Fails("preview")
		e2e.AssertLine(t, shown, "previewing offline")
		e2e.AssertLine(t, shown, "volumeClaimTemplates", "[immutable]")
	})
}
