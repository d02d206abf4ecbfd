package lifecycle

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	helm "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestChartThatRendersDifferentlyEachTimeStaysAtRevisionOne(t *testing.T) {
	k, s := shared.New(t)
	files := templates(`
apiVersion: v1
kind: Secret
metadata: {name: random}
stringData:
  password: {{ randAlphaNum 16 | quote }}
  ca: {{ (genCA "ca" 1).Cert | quote }}
  time: {{ now | toString | quote }}`, hook("pre-upgrade", ""))
	s.Chart("app", files)
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Up()
	installed := k.Get("Secret", "random")
	require.NotNil(t, installed)

	s.Up("--expect-no-changes")
	s.Refresh("--skip-preview", "--expect-no-changes")
	s.Up("--refresh", "--expect-no-changes")
	// Neither where the chart lies nor how long to wait is a reason.
	s.Chart("moved/app", files)
	s.Resources(stack.Chart("app", "chart: ./moved/app, timeout: 200, namespace: "+k.Namespace))
	s.Must(up...)
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
	assert.Equal(t, installed, k.Get("Secret", "random"))
	assert.Nil(t, k.Get("Job", "app-pre-upgrade"))

	s.Resources(stack.Chart("app", "chart: ./moved/app, values: {unused: 1}, namespace: "+k.Namespace))
	s.Must(up...)
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, "app"))
	assert.NotEqual(t, installed.Object["data"], k.Get("Secret", "random").Object["data"])
}

// The other two reasons, drift and a failed attempt, are checked where they arise.
func TestEveryUpdateStatesItsReason(t *testing.T) {
	k, s := shared.New(t)
	s.DetectRaces()
	group := e2e.Group(k)
	config := e2e.ConfigMap(own+"config", `{kept: "{{ .Values.steady }}"}`)
	program := func(tag string) {
		after := stack.DependsOn("apis")
		s.Resources(
			stack.Chart("values", "chart: ./fixed, values: {steady: 1, image: {tag: "+tag+"}}, namespace: "+k.Namespace),
			stack.Chart("version", "chart: ./versioned, namespace: "+k.Namespace),
			stack.Chart("files", "chart: ./edited, namespace: "+k.Namespace),
			stack.Chart("apis", "chart: ./apis, namespace: "+k.Namespace),
			stack.Chart("curious", "chart: ./curious, namespace: "+k.Namespace, after),
			stack.Chart("indifferent", "chart: ./fixed, namespace: "+k.Namespace, after),
			stack.Chart("random", "chart: ./random, namespace: "+k.Namespace, after))
	}
	for _, folder := range []string{"fixed", "versioned", "edited", "apis"} {
		s.Chart(folder, templates(config))
	}
	s.Chart("curious", templates(config, when(`.Capabilities.APIVersions.Has "`+group+`/v1/Widget"`, e2e.Widget(group, "found", "{}"))))
	s.Chart("random", templates(randomSecret))
	program("old")
	s.Must(up...)

	s.Write("versioned/Chart.yaml", "{apiVersion: v2, name: versioned, version: 1.1.0}")
	s.Write("edited/templates/more.yaml", e2e.ConfigMap("more", "{}"))
	s.Write("apis/templates/crd.yaml", e2e.WidgetCRD(group, e2e.AnySpec))
	program("new")

	for _, output := range []string{s.Preview(), s.Must(up...)} {
		assert.Contains(t, output, "values changed: image.tag")
		assert.NotContains(t, output, "steady")
		assert.Contains(t, output, "the chart's version changed from 1.0.0 to 1.1.0")
		assert.Contains(t, output, "the chart's files changed: templates/more.yaml")
		assert.Contains(t, output, "the APIs of its dependencies changed")
	}
	for _, name := range []string{"values", "version", "files", "apis", "curious"} {
		assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, name), name)
	}
	assert.NotNil(t, k.Get("widgets."+group, "found"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "indifferent"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "random"))
	s.Unchanged()
}

// lengthen copies a release's one record until it has that many, which is far cheaper than upgrading it.
func lengthen(t *testing.T, k *cluster.Kube, release string, revisions int) {
	records := storage.Init(driver.NewSecrets(k.Client.CoreV1().Secrets(k.Namespace)))
	record, err := records.Get(release, 1)
	require.NoError(t, err)
	for record.Version < revisions {
		record.Info.Status = helm.StatusSuperseded
		require.NoError(t, records.Update(record))
		record.Version, record.Info.Status = record.Version+1, helm.StatusDeployed
		require.NoError(t, records.Create(record))
	}
}

func TestMaxHistoryKeepsTenRevisionsUnlessSet(t *testing.T) {
	k, s := shared.New(t)
	folder := s.Chart("app", templates(e2e.ConfigMap(own+"config", "{}")))
	limits := map[string]string{"unset": "", "two": "maxHistory: 2", "all": "maxHistory: 0"}
	var charts []string
	for name, limit := range limits {
		s.Helm(3, "install", name, folder, "--namespace", k.Namespace)
		lengthen(t, k, name, 11)
		charts = append(charts, stack.Chart(name, "chart: ./app, namespace: "+k.Namespace+", takeOwnership: true, "+limit))
	}
	s.Resources(charts...)

	s.Must(up...)

	for name, oldest := range map[string]int{"unset": 3, "two": 11, "all": 1} {
		var wanted []string
		for n := oldest; n < 12; n++ {
			wanted = append(wanted, fmt.Sprint(n, " superseded"))
		}
		assert.Equal(t, append(wanted, "12 deployed"), history(k, name), name)
	}
}
