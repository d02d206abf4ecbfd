package checks_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestValuesThatPublicChartsDoNotReadAreWarnedOf(t *testing.T) {
	folder := tools.Charts(t)
	k, s := shared.New(t)
	declare := func(name, values string) string {
		archives, _ := filepath.Glob(filepath.Join(folder, name+"-[0-9]*.tgz"))
		require.NotEmpty(t, archives, name)
		return stack.Chart(name, "chart: "+archives[0]+", namespace: "+k.Namespace+", values: "+values)
	}
	s.Resources(
		declare("grafana", "{replcas: 2, ingress: {ingressClassName: web}, grafana.ini: {any: {key: 1}}}"),
		declare("ingress-nginx", "{controller: {replicas: 2, autoscaling: {maxReplicas: 3}, config: {any-key: a}}}"))

	output := s.Preview()
	e2e.AssertLine(t, output, "warning", "value replcas: the chart doesn't read it", "did you mean replicas? [values]")
	e2e.AssertLine(t, output, "warning", "value controller.replicas: ", "did you mean controller.replicaCount? [values]")
	for _, sound := range []string{"value ingress", "value grafana", "value controller.autoscaling", "value controller.config"} {
		e2e.AssertNoLine(t, output, sound, "[values]")
	}
}

func TestAnUpgradeSaysWhichValuesTheDeployedVersionRead(t *testing.T) {
	k, s := shared.New(t)
	for version, key := range map[string]string{"1.0.0": "size", "2.0.0": "storage"} {
		s.Chart("app-"+version, map[string]string{
			"Chart.yaml":                   "{apiVersion: v2, name: app, version: " + version + "}",
			"values.yaml":                  "size: 1",
			"templates/all.yaml":           e2e.ConfigMap("app", "{a: '{{ .Values."+key+" }}', b: '{{ toJson .Values.login.user }}'}"),
			"charts/db/Chart.yaml":         "{apiVersion: v2, name: db, version: 1.0.0}",
			"charts/db/templates/all.yaml": e2e.ConfigMap("db", "{a: '{{ .Values."+key+" }}'}"),
		})
	}
	s.Write("values.yaml", "{x-size: &size 2, size: *size, db: {size: *size}}")
	declare := func(version, login, more string) {
		s.Resources(stack.Chart("app", "chart: ./app-"+version+", namespace: "+k.Namespace+
			", valueYamlFiles: [{fn::fileAsset: values.yaml}], values: {login: {fn::secret: "+login+"}}"+more))
	}
	declare("1.0.0", "{user: me}", "")
	e2e.AssertNoLine(t, s.Up("--skip-preview"), "[values]")

	const lost = ": the chart no longer reads it, though the deployed version 1.0.0 did"
	declare("2.0.0", "{user: me, usr: me}", "")
	for _, mode := range []string{"offline", "cluster"} {
		output := s.Preview("--config", "helmchain:previewMode="+mode)
		e2e.AssertLine(t, output, "warning", "value size"+lost)
		e2e.AssertLine(t, output, "warning", "value db.size"+lost)
		e2e.AssertLine(t, output, "warning", "value login.[secret]: the chart doesn't read it")
		e2e.AssertNoLine(t, output, "usr")
		e2e.AssertNoLine(t, output, "x-size", "[values]")
	}

	declare("2.0.0", "{user: me}", ", skipChecks: [values]")
	e2e.AssertNoLine(t, s.Preview(), "value size")

	declare("2.0.0", "{user: me}", ", strictChecks: [values]")
	e2e.AssertLine(t, s.Fails("up", "--yes", "--skip-preview"), "value size"+lost)
}
