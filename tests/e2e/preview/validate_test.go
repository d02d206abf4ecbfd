package preview_test

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// strictSpec has one of each kind of rule. Its CEL rule holds only once max has been defaulted.
const strictSpec = `{type: object, required: [size],
              x-kubernetes-validations: [{rule: self.size <= self.max, message: size must not pass max}],
              properties: {size: {type: integer}, max: {type: integer, default: 10},
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}}}`

func TestEveryFaultIsReportedAtOnceWhereverItsCRDComesFrom(t *testing.T) {
	k, s := shared.New(t)
	groups := map[string]string{}
	for _, origin := range []string{"dependency", "folder", "template", "cluster"} {
		groups[origin] = origin + "." + e2e.Group(k)
	}
	k.Apply(e2e.Documents(e2e.WidgetCRD(groups["cluster"], strictSpec), e2e.Widget(groups["cluster"], "served", "{size: 1}")))
	s.Templates("crds", e2e.WidgetCRD(groups["dependency"], strictSpec))
	ownCRDs := files{
		"crds/widgets.yaml":  e2e.WidgetCRD(groups["folder"], strictSpec),
		"templates/crd.yaml": e2e.WidgetCRD(groups["template"], strictSpec),
	}
	resources := stack.Chart("crds", "chart: ./crds, namespace: "+k.Namespace) +
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("crds"))

	s.Chart("app", ownCRDs)
	for origin, group := range groups {
		s.Write("app/templates/"+origin+".yaml", e2e.Documents(
			e2e.Widget(group, "mistyped", "{size: big}"),
			e2e.Widget(group, "empty", "{}"),
			e2e.Widget(group, "repeating", "{size: 1, tags: [a, a]}"),
			e2e.Widget(group, "oversized", "{size: 11}")))
	}
	s.Write("app/templates/untyped.yaml", e2e.WidgetCRD("untyped."+e2e.Group(k), "{type: object, properties: {size: {}}}"))
	s.Write("app/templates/web.yaml", strings.Replace(e2e.Deployment("web", ""), "replicas: 1", "replicas: many", 1))
	s.Write("app/templates/nightly.yaml", `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 24 * * *",
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/app}]}}}}}}`)
	assertFaults := func(found string, origins ...string) {
		t.Helper()
		for _, origin := range origins {
			template := "app/templates/" + origin + ".yaml: Widget " + k.Namespace
			e2e.AssertLine(t, found, template+"/mistyped: spec.size:", "integer")
			e2e.AssertLine(t, found, template+"/empty: spec.size: required value")
			e2e.AssertLine(t, found, template+"/repeating: spec.tags[1]:", "duplicate")
			e2e.AssertLine(t, found, template+"/oversized: spec:", "size must not pass max")
		}
		e2e.AssertLine(t, found, "app/templates/untyped.yaml: CustomResourceDefinition widgets.untyped.", "properties[size].type")
		e2e.AssertLine(t, found, "app/templates/web.yaml: Deployment "+k.Namespace+"/web: spec.replicas:")
		e2e.AssertLine(t, found, "app/templates/nightly.yaml: CronJob "+k.Namespace+"/nightly: spec.schedule:", "above maximum")
	}
	s.Resources(resources)
	assertFaults(fails(t, s).errors("app"), "dependency", "folder", "template", "cluster")
	s.Resources(resources, previewMode("offline"))
	assertFaults(fails(t, s).errors("app"), "dependency", "folder", "template")

	s.Chart("app", ownCRDs)
	for origin, group := range groups {
		s.Write("app/templates/"+origin+".yaml", e2e.Widget(group, "good", "{size: 10, tags: [a, b], shade: red}"))
	}
	s.Write("app/templates/web.yaml", e2e.Deployment("web", "")+"  speed: 3\n")
	s.Resources(resources)
	warnings := passes(t, s).warnings("app")
	for origin := range groups {
		e2e.AssertLine(t, warnings, "app/templates/"+origin+".yaml", "spec.shade", "unknown field")
	}
	e2e.AssertLine(t, warnings, "app/templates/web.yaml", "spec.speed", "unknown field")

	s.Up("--skip-preview")
	for _, group := range groups {
		assert.EqualValues(t, 10, field(t, k, "widgets."+group, "good", "spec", "max"))
	}
}

func TestPreviewFindsWhatElseWouldFailAnUpgrade(t *testing.T) {
	k, s := shared.New(t)
	good := files{
		"Chart.yaml":         "apiVersion: v2\nname: app\nversion: 1.0.0\nkubeVersion: '>=1.25.0-0'\n",
		"templates/web.yaml": e2e.Deployment("web", ""),
	}
	s.Chart("app", good)
	s.Templates("other", e2e.ConfigMap("theirs", "{}"))
	app := stack.Chart("app", "chart: ./app, skipAwait: true, namespace: "+k.Namespace)
	other := stack.Chart("other", "chart: ./other, namespace: "+k.Namespace)
	s.Resources(app, other)
	s.Up("--skip-preview")

	t.Run("kubeVersion", func(t *testing.T) {
		s.Write("app/Chart.yaml", strings.Replace(good["Chart.yaml"], ">=", "<", 1))
		e2e.AssertLine(t, fails(t, s).errors("app"), "kubeVersion", "<1.25.0-0", "the cluster runs v1.")
	})
	t.Run("objects", func(t *testing.T) {
		s.Chart("app", good)
		s.Write("app/templates/web.yaml", strings.ReplaceAll(e2e.Deployment("web", ""), "{app: web}", "{app: site}"))
		s.Write("app/templates/retired.yaml", "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: web}\n")
		s.Write("app/templates/taken.yaml", e2e.ConfigMap("theirs", "{}"))
		s.Write("app/templates/first.yaml", e2e.ConfigMap("twice", "{a: one}"))
		s.Write("app/templates/second.yaml", e2e.ConfigMap("twice", "{a: two}"))
		d := fails(t, s)
		found := d.errors("app")
		e2e.AssertLine(t, found, "app/templates/web.yaml", "spec.selector.matchLabels.app: cannot change")
		e2e.AssertLine(t, found, "app/templates/retired.yaml", "policy/v1beta1", "policy/v1")
		e2e.AssertLine(t, found, "ConfigMap "+k.Namespace+"/theirs", k.Namespace+"/other")
		e2e.AssertLine(t, d.warnings("app"), "app/templates/second.yaml", "ConfigMap "+k.Namespace+"/twice", "app/templates/first.yaml")
	})
	t.Run("record size", func(t *testing.T) {
		s.Chart("app", good)
		s.Write("app/noise.txt", noise(900<<10))
		s.Write("app/templates/noise.yaml", `# {{ .Files.Get "noise.txt" }}`+"\n"+e2e.ConfigMap("noisy", "{}"))
		e2e.AssertLine(t, fails(t, s).errors("app"), "record", "1 MiB")
	})
	t.Run("a missing namespace only warns", func(t *testing.T) {
		s.Write("app/noise.txt", noise(600<<10))
		s.Templates("blank", e2e.ConfigMap("settings", "{}"))
		blank := func(name, inputs string) string {
			return stack.Chart(name, "chart: ./blank, namespace: "+k.Namespace+"-"+name+", "+inputs)
		}
		s.Resources(app, other, blank("missing", ""), blank("created", "createNamespace: true"))
		d := passes(t, s)
		assert.Equal(t, map[string]string{"app": "update", "other": "same", "missing": "create", "created": "create"}, d.releases())
		e2e.AssertLine(t, d.warnings("missing"), k.Namespace+"-missing", "createNamespace")
		assert.Empty(t, d.warnings("created"))
		assert.Empty(t, d.warnings("app"))
	})
}

// noise is text that compresses to about size bytes.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return base64.StdEncoding.EncodeToString(data)
}
