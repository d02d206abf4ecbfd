package moving

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// writeVersions writes a chart, and a next version of it that drops one field.
func writeVersions(s *stack.Stack) {
	workload := strings.ReplaceAll(e2e.Deployment("NAME", ""), "NAME", `"{{ .Release.Name }}"`)
	s.Templates("old/app", workload, e2e.ConfigMap(`"{{ .Release.Name }}"`, "{colour: red, dropped: x}"))
	s.Templates("new/app", workload, e2e.ConfigMap(`"{{ .Release.Name }}"`, "{colour: red}"))
}

// identities changes if an object is recreated or a pod restarts.
func identities(t *testing.T, k *cluster.Kube, release string) []types.UID {
	t.Helper()
	k.WaitFor("Deployment", release, cluster.Is("Available"))
	uids := []types.UID{uid(t, k, "ConfigMap", release), uid(t, k, "Deployment", release)}
	for _, pod := range k.List("Pod", "app="+release) {
		uids = append(uids, pod.GetUID())
	}
	return uids
}

func assertFieldDropped(t *testing.T, k *cluster.Kube, release string) {
	t.Helper()
	assert.Equal(t, map[string]any{"colour": "red"}, k.Get("ConfigMap", release).Object["data"], release)
}

func TestReleasesOfBothHelmCLIsAreAdoptedInPlace(t *testing.T) {
	k, s := start(t)
	writeVersions(s)
	s.Write("old/app/crds/widgets.yaml", e2e.WidgetCRD(e2e.Group(k), "{type: object}"))
	s.Write("new/app/crds/widgets.yaml", e2e.WidgetCRD(e2e.Group(k), "{type: object, description: upgraded}"))
	before := map[string][]types.UID{}
	var program []string
	for _, major := range []int{3, 4} {
		name := fmt.Sprint("helm", major)
		s.Helm(major, "install", name, "./old/app")
		before[name] = identities(t, k, name)
		program = append(program, stack.Chart(name, "chart: ./new/app, takeOwnership: true"))
	}
	s.Resources(program...)

	preview := s.Report("preview")
	s.Up("--skip-preview")
	for name, uids := range before {
		assert.Contains(t, preview.Said(name), "retainOnDelete", name)
		assert.Equal(t, secondRevision, stack.History(k, name), name)
		assert.Equal(t, uids, identities(t, k, name), name)
		assertFieldDropped(t, k, name)
	}
	assert.Contains(t, cluster.Field(k.Get("CustomResourceDefinition", "widgets."+e2e.Group(k)), ".spec.versions"), "upgraded")

	s.Resources(stack.Chart("helm3", "chart: ./new/app"))
	s.Up("--skip-preview")
	assert.Equal(t, secondRevision, stack.History(k, "helm3"), "dropping takeOwnership makes no revision")
	assert.Nil(t, k.Get("Deployment", "helm4"), "an adopted release is ours to remove")
}

func TestPulumiKubernetesReleaseAndChartMoveInTwoSteps(t *testing.T) {
	t.Parallel()
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{Peer: true, Kubeconfig: kubeconfig(k)})
	writeVersions(s)
	names := []string{"release", "chart", "chart-upgraded"}
	theirs := func(options ...string) {
		properties := "chart: ./old/app, namespace: " + k.Namespace
		s.Resources(stack.Declare("kubernetes:helm.sh/v3:Release", "release", properties+", name: release", options...),
			stack.Declare("kubernetes:helm.sh/v3:Release", "hasty", properties+", name: hasty"),
			stack.Declare("kubernetes:helm.sh/v4:Chart", "chart", properties, options...),
			stack.Declare("kubernetes:helm.sh/v4:Chart", "chart-upgraded", properties, options...))
	}
	theirs()
	s.Up("--skip-preview")
	before := map[string][]types.UID{}
	for _, name := range names {
		before[name] = identities(t, k, name)
	}

	theirs("retainOnDelete: true")
	s.Up("--skip-preview")

	const adopting = "chart: ./old/app, takeOwnership: true"
	s.Resources(stack.Chart("release", adopting), stack.Chart("hasty", adopting), stack.Chart("chart", adopting),
		stack.Chart("chart-upgraded", "chart: ./new/app, takeOwnership: true"))
	preview := s.Report("preview")
	s.Up("--skip-preview")
	assert.NotContains(t, s.Saved().Text, "kubernetes:helm.sh")
	assert.Equal(t, secondRevision, stack.History(k, "release"))
	assert.Equal(t, firstRevision, stack.History(k, "chart"))
	assertFieldDropped(t, k, "chart-upgraded")
	assert.Empty(t, stack.History(k, "hasty"), "this is what the warning is about")

	s.Resources(stack.Chart("release", "chart: ./new/app"), stack.Chart("chart", "chart: ./new/app"), stack.Chart("chart-upgraded", "chart: ./new/app"))
	s.Up("--skip-preview")
	for _, name := range names {
		e2e.AssertLine(t, preview.Said(name), "from pulumi-kubernetes", "delete[retain]", "retainOnDelete")
		assert.Equal(t, before[name], identities(t, k, name), name)
		assertFieldDropped(t, k, name)
	}
}

func TestPlainObjectsOfPulumiKubernetesMoveIntoAManifests(t *testing.T) {
	t.Parallel()
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{Peer: true, Kubeconfig: kubeconfig(k)})
	s.Write("app.yaml", e2e.Documents(e2e.Deployment("app", ""), e2e.ConfigMap("app", "{colour: red, dropped: x}")))
	s.Resources(stack.Declare("kubernetes:yaml/v2:ConfigFile", "app", "file: app.yaml", "retainOnDelete: true"))
	s.Up("--skip-preview")
	before := identities(t, k, "app")

	s.Resources(stack.Manifests("app", "files: [{fn::fileAsset: app.yaml}]"))
	assert.Contains(t, s.Fails("preview"), "takeOwnership")
	s.Resources(stack.Manifests("app", "files: [{fn::fileAsset: app.yaml}], takeOwnership: true"))
	s.Up("--skip-preview")
	assert.NotContains(t, s.Saved().Text, "kubernetes:yaml")

	s.Write("app.yaml", e2e.Documents(e2e.Deployment("app", ""), e2e.ConfigMap("app", "{colour: red}")))
	s.Up("--skip-preview")
	assert.Equal(t, secondRevision, stack.History(k, "app"))
	assert.Equal(t, before, identities(t, k, "app"))
	assertFieldDropped(t, k, "app")
}

func TestImportedReleaseIsManagedFromThenOn(t *testing.T) {
	k, s := start(t)
	s.Templates("app", settings)
	s.Helm(3, "install", "app", "./app", "--set", "colour=red")
	before := uid(t, k, "ConfigMap", "app")
	importing := func(release string) []string {
		return []string{"import", stack.ReleaseType, release, k.Namespace + "/" + release, "--yes", "--skip-preview", "--protect=false"}
	}
	generated := s.Must(importing("app")...)
	assert.NotContains(t, generated, "colour")
	placeholder := regexp.MustCompile(`REPLACE THESE VALUES: .*helm get values app.*`).FindString(generated)
	s.Resources(stack.Declare(stack.ReleaseType, "app", "chart: ./app, values: {"+placeholder+"}"))
	assert.Contains(t, s.Fails("preview"), "only the placeholder that `pulumi import` wrote")
	s.Resources(stack.Declare(stack.ReleaseType, "app", "chart: ./app, values: {colour: red}"))
	s.Unchanged()
	assert.Equal(t, firstRevision, stack.History(k, "app"))

	s.Resources(stack.Declare(stack.ReleaseType, "app", "chart: ./app, values: {colour: blue}"))
	s.Up("--skip-preview")
	assert.Equal(t, secondRevision, stack.History(k, "app"))

	s.Resources(stack.Chart("app", "chart: ./app, values: {colour: blue}, takeOwnership: true"))
	s.Up("--skip-preview")
	assert.Equal(t, secondRevision, stack.History(k, "app"), "the Release's deletion spares what the Chart has adopted")
	assert.Equal(t, "blue", colour(k, "app"))
	assert.Equal(t, before, uid(t, k, "ConfigMap", "app"))

	assert.Contains(t, s.Fails(importing("absent")...), "does not exist")
}
