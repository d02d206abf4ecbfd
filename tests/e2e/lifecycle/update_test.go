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
	declare(k, s, chart{name: "app", folder: "app"})
	s.Up()
	installed := k.Get("Secret", "random")
	require.NotNil(t, installed)

	s.Up("--expect-no-changes")
	s.Refresh("--skip-preview", "--expect-no-changes")
	s.Up("--refresh", "--expect-no-changes")
	// Neither where the chart lies nor how long to wait is a reason.
	s.Chart("moved/app", files)
	declare(k, s, chart{name: "app", folder: "moved/app", inputs: "timeout: 200"})
	s.Must(up...)
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
	assert.Equal(t, installed, k.Get("Secret", "random"))
	assert.Nil(t, k.Get("Job", "app-pre-upgrade"))

	declare(k, s, chart{name: "app", folder: "moved/app", inputs: "values: {unused: 1}"})
	s.Must(up...)
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, "app"))
	assert.NotEqual(t, installed.Object["data"], k.Get("Secret", "random").Object["data"])
}

// The other two reasons, drift and a failed attempt, are checked where they arise.
func TestEveryUpdateStatesItsReason(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	config := e2e.ConfigMap(own+"config", "{}")
	program := func(tag string) {
		const after = `dependsOn: ["${apis}"]`
		declare(k, s,
			chart{name: "values", folder: "fixed", inputs: "values: {steady: 1, image: {tag: " + tag + "}}"},
			chart{name: "version", folder: "versioned"},
			chart{name: "files", folder: "edited"},
			chart{name: "apis", folder: "apis"},
			chart{name: "curious", folder: "curious", options: after},
			chart{name: "indifferent", folder: "fixed", options: after},
			chart{name: "random", folder: "random", options: after})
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
	var charts []chart
	for name, limit := range limits {
		s.Helm(3, "install", name, folder, "--namespace", k.Namespace)
		lengthen(t, k, name, 11)
		charts = append(charts, chart{name: name, folder: "app", inputs: "takeOwnership: true, " + limit})
	}
	declare(k, s, charts...)

	s.Must(up...)

	for name, oldest := range map[string]int{"unset": 3, "two": 11, "all": 1} {
		var wanted []string
		for n := oldest; n < 12; n++ {
			wanted = append(wanted, fmt.Sprint(n, " superseded"))
		}
		assert.Equal(t, append(wanted, "12 deployed"), history(k, name), name)
	}
}
