package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// definition is a Widget CRD in a group of its own within a test.
type definition struct {
	k     *cluster.Kube
	group string
}

func define(k *cluster.Kube, name string) definition { return definition{k, name + "." + e2e.Group(k)} }

func (d definition) name() string { return "widgets." + d.group }

// with returns the CRD's manifest, with one text field in its spec.
func (d definition) with(property string) string {
	return e2e.WidgetCRD(d.group, "{type: object, properties: {"+property+": {type: string}}}")
}

func (d definition) exists() bool {
	crd := d.k.Get("CustomResourceDefinition", d.name())
	return crd != nil && !cluster.Terminating(crd)
}

// schema returns the fields of the live CRD's spec, as JSON.
func (d definition) schema() string {
	return field(d.k, "CustomResourceDefinition", d.name(), ".spec.versions[0].schema.openAPIV3Schema.properties.spec.properties")
}

// shipping is a chart with a CRD in crds/.
func shipping(name, version, crd string, manifests ...string) map[string]string {
	files := templates(append(manifests, e2e.ConfigMap(own+"config", "{}"))...)
	files["Chart.yaml"] = fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", name, version)
	files["crds/widgets.yaml"] = crd
	return files
}

func TestCRDsAreUpgradedBeforeTheirInstancesAndUnsafeChangesAreRefused(t *testing.T) {
	k, s := shared.New(t)
	grown, frozen, scoped, stored := define(k, "grown"), define(k, "frozen"), define(k, "scoped"), define(k, "stored")
	s.Chart("grown", shipping("grown", "1.0.0", grown.with("size"), e2e.Widget(grown.group, "one", "{size: big}")))
	s.Chart("frozen", shipping("frozen", "1.0.0", frozen.with("size")))
	s.Chart("scoped", shipping("scoped", "1.0.0", scoped.with("size")))
	s.Chart("stored", templates(stored.with("size")))
	s.Resources(
		stack.Chart("grown", "chart: ./grown, namespace: "+k.Namespace),
		stack.Chart("frozen", "chart: ./frozen, crdPolicy: {upgrade: never}, namespace: "+k.Namespace),
		stack.Chart("scoped", "chart: ./scoped, namespace: "+k.Namespace),
		stack.Chart("stored", "chart: ./stored, namespace: "+k.Namespace))
	s.Must(up...)

	s.Chart("grown", shipping("grown", "1.1.0", grown.with("color"), e2e.Widget(grown.group, "one", "{color: red}")))
	s.Chart("frozen", shipping("frozen", "1.1.0", frozen.with("color")))
	s.Chart("scoped", shipping("scoped", "1.1.0", strings.Replace(scoped.with("size"), "Namespaced", "Cluster", 1)))
	s.Chart("stored", templates(strings.Replace(stored.with("size"), "name: v1", "name: v2", 1)))

	const scope, version = "cannot change from Namespaced to Cluster", "removes v1, in which instances may be stored"
	narrowed := "warning: these CRDs .*\\s+" + grown.name() + ".*v1 removes: spec.size"

	// A preview stops at its first error, so each chart gets one of its own.
	preview := func(name string) (string, error) {
		return s.Run("preview", "--target", "**:Chart::"+name, "--target-dependents")
	}
	for name, refusal := range map[string]string{"scoped": scope, "stored": version} {
		output, err := preview(name)
		assert.Error(t, err)
		assert.Contains(t, output, refusal)
		assert.Equal(t, name == "scoped", strings.Contains(output, "set crdPolicy.upgrade to never"), "only crds/ can be left alone")
	}
	output, err := preview("grown")
	assert.NoError(t, err, output)
	assert.Regexp(t, narrowed, output)

	output = s.Fails(up...)
	assert.Contains(t, output, scope)
	assert.Contains(t, output, version)
	assert.Regexp(t, narrowed, output)
	assert.Equal(t, "red", field(k, grown.name(), "one", ".spec.color"), "the old schema would have dropped it")
	assert.Contains(t, frozen.schema(), "size")
	assert.Equal(t, "deployed", status(k, "frozen"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "scoped"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "stored"))
}

func TestChartsThatShipTheSameCRDDoNotFight(t *testing.T) {
	k, s := shared.New(t)
	templated, foreign, newer := define(k, "templated"), define(k, "foreign"), define(k, "newer")
	older, forced, adopted := define(k, "older"), define(k, "forced"), define(k, "adopted")
	var names, charts []string
	add := func(name, inputs string, files map[string]string) {
		s.Chart(name, files)
		names = append(names, name)
		charts = append(charts, stack.Chart(name, "chart: ./"+name+", namespace: "+k.Namespace+", "+inputs))
		s.Resources(charts...)
	}
	add("templated-1", "", templates(templated.with("first")))
	for name, crd := range map[string]definition{"foreign": foreign, "newer": newer, "older": older, "forced": forced, "adopted": adopted} {
		add(name+"-1", "", shipping("original", "2.0.0", crd.with("first")))
	}
	s.Must(up...)
	before := uid(t, k, "CustomResourceDefinition", adopted.name())

	const always = "crdPolicy: {upgrade: always}"
	add("templated-2", always, shipping("original", "3.0.0", templated.with("second")))
	add("foreign-2", "", shipping("another", "3.0.0", foreign.with("second")))
	add("newer-2", "", shipping("original", "1.0.0", newer.with("second")))
	add("older-2", "", shipping("original", "10.0.0", older.with("second")))
	add("forced-2", always, shipping("another", "1.0.0", forced.with("second")))
	add("adopted-2", "", templates(adopted.with("second")))
	output := s.Up("--parallel", "32")

	assert.Contains(t, output, templated.name()+" (crds/) is left as it is: release "+k.Namespace+"/templated-1 owns it")
	assert.Contains(t, output, foreign.name()+" (crds/) is left as it is: the chart original put it there")
	assert.Contains(t, output, newer.name()+" (crds/) is left as it is: the newer version 2.0.0 of this chart put it there")
	check := func() {
		for _, crd := range []definition{templated, foreign, newer} {
			assert.JSONEq(t, `{"first": {"type": "string"}}`, crd.schema(), crd.name())
		}
		for _, crd := range []definition{older, forced, adopted} {
			assert.JSONEq(t, `{"second": {"type": "string"}}`, crd.schema(), crd.name())
		}
	}
	check()
	crd := k.Get("CustomResourceDefinition", adopted.name())
	assert.Equal(t, before, crd.GetUID())
	assert.Equal(t, "adopted-2", crd.GetAnnotations()["meta.helm.sh/release-name"])

	// Neither a refresh nor an upgrade of the charts that came first takes a CRD back.
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")
	for i, name := range names[:6] {
		charts[i] = stack.Chart(name, "chart: ./"+name+", values: {again: true}, namespace: "+k.Namespace)
	}
	s.Resources(charts...)
	s.Must(up...)
	check()
}

func TestCRDWithInstancesIsKeptOnPruneAndOnDestroy(t *testing.T) {
	k, s := shared.New(t)
	prunedUsed, prunedIdle, used, idle := define(k, "pruned-used"), define(k, "pruned-idle"), define(k, "used"), define(k, "idle")
	folder, forced, forcedFolder, spared := define(k, "folder"), define(k, "forced"), define(k, "forced-folder"), define(k, "spared")
	s.Chart("app", shipping("app", "1.0.0", folder.with("a"), used.with("a"), idle.with("a"), e2e.Widget(idle.group, "ours", "{}"),
		when("not .Values.pruned", prunedUsed.with("a"), prunedIdle.with("a"))))
	s.Chart("always", shipping("always", "1.0.0", forcedFolder.with("a"), forced.with("a")))
	s.Chart("never", templates(spared.with("a")))
	program := func(values string) {
		s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+", "+values),
			stack.Chart("always", "chart: ./always, crdPolicy: {delete: always}, namespace: "+k.Namespace),
			stack.Chart("never", "chart: ./never, crdPolicy: {delete: never}, namespace: "+k.Namespace))
	}
	program("")
	s.Must(up...)
	for _, crd := range []definition{prunedUsed, used, forced} {
		k.Apply(e2e.Widget(crd.group, "theirs", "{}"))
	}

	program("values: {pruned: true}")
	assert.Regexp(t, "warning: .*"+prunedUsed.name(), s.Must(up...))
	assert.NotNil(t, k.Get(prunedUsed.name(), "theirs"))
	assert.False(t, prunedIdle.exists())

	assert.Regexp(t, `warning: .*widgets\.used\.`, s.Must(destroy...))
	assert.NotNil(t, k.Get(used.name(), "theirs"))
	for _, crd := range []definition{prunedUsed, used, folder, spared} {
		assert.True(t, crd.exists(), crd.name())
	}
	for _, crd := range []definition{idle, forced, forcedFolder} {
		assert.Nil(t, k.Get("CustomResourceDefinition", crd.name()), crd.name())
	}

	// What was kept is not in the way of another release.
	s.Resources(stack.Chart("heir", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)
	assert.Equal(t, "heir", k.Get("CustomResourceDefinition", used.name()).GetAnnotations()["meta.helm.sh/release-name"])
	assert.NotNil(t, k.Get(used.name(), "theirs"))
}
