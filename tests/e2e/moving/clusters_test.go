package moving

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func at(k *cluster.Kube) string { return fmt.Sprintf("kubeconfig: %q", kubeconfig(k)) }

func TestPointingAtAnotherClusterIsAReplacement(t *testing.T) {
	k, s := shared.New(t)
	other := twin(t, k)
	s.Templates("app", settings)
	program := func(target *cluster.Kube) {
		s.Resources(stack.Provider("cluster", at(target)), stack.Chart("provided", "chart: ./app", stack.Using("cluster")),
			stack.Chart("own", "chart: ./app, "+at(target)))
	}
	program(k)
	s.Up("--skip-preview")

	program(other)
	preview := s.Report("preview")
	s.Up("--skip-preview")
	for _, name := range []string{"provided", "own"} {
		assert.Contains(t, preview.Steps(name), "replace", preview.Output)
		assert.Equal(t, firstRevision, stack.History(other, name), name)
		assert.Empty(t, stack.History(k, name), name)
		assert.Nil(t, k.Get("ConfigMap", name), name)
	}
}

func TestClusterIdentifierDecidesWhatIsAReplacement(t *testing.T) {
	k, s := shared.New(t)
	other := twin(t, k)
	s.Templates("app", settings)
	program := func(target *cluster.Kube, identifier, colour string) {
		s.Resources(stack.Provider("cluster", at(target)+", clusterIdentifier: "+identifier),
			stack.Chart("app", "chart: ./app, values: {colour: "+colour+"}", stack.Using("cluster")))
	}
	program(k, "one", "red")
	s.Up("--skip-preview")
	before := uid(t, k, "ConfigMap", "app")

	// The engine creates and then deletes the same release here, and it must survive that.
	program(k, "two", "red")
	assert.Contains(t, s.Report("up", "--skip-preview").Steps("app"), "replace")
	assert.Equal(t, before, uid(t, k, "ConfigMap", "app"))
	assert.NotEmpty(t, stack.History(k, "app"))

	program(other, "two", "blue")
	assert.Contains(t, s.Fails("up", "--skip-preview"), "this is not the release's cluster")

	// As if the other cluster had been restored from a backup of the first.
	for _, record := range k.List("Secret", "owner=helm") {
		record.Object["metadata"] = map[string]any{"name": record.GetName(), "labels": record.GetLabels()}
		_, err := other.Resource("Secret").Create(t.Context(), &record, metav1.CreateOptions{})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"update"}, s.Report("up", "--skip-preview").Steps("app"))
	assert.Equal(t, "blue", colour(other, "app"))
	assert.Equal(t, "red", colour(k, "app"))
}

func TestChangedAmbientContextStopsEveryCommand(t *testing.T) {
	k, s := start(t)
	other := twin(t, k)
	s.Templates("app", settings)
	program := func(colour string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {colour: "+colour+"}"))
	}
	program("red")
	s.Up("--skip-preview")

	s.Kubeconfig(kubeconfig(other))
	stops := func(command string) {
		t.Helper()
		output := s.Fails(command, "--skip-preview")
		assert.Contains(t, output, k.URL, command)
		assert.Contains(t, output, other.URL, command)
	}
	stops("refresh")
	s.Helm(3, "install", "app", "./app", "--set", "colour=green")
	program("blue")
	stops("up")
	stops("destroy")
	assert.NotNil(t, s.Saved().Find(stack.ReleaseType, "app"))
	assert.Equal(t, firstRevision, stack.History(other, "app"))
	assert.Equal(t, "green", colour(other, "app"))

	s.Kubeconfig(kubeconfig(k))
	s.Up("--skip-preview")
	assert.Equal(t, "blue", colour(k, "app"))
}

func TestDependencyOnAnotherClusterOrdersTheWorkAndProvidesNoAPIs(t *testing.T) {
	k, s := start(t)
	other := twin(t, k)
	s.Templates("crds", e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec), e2e.Deployment("operator", "held"))
	s.Chart("app", map[string]string{
		"templates/all.yaml":  settings,
		"templates/NOTES.txt": `{{ .Capabilities.APIVersions.Has "` + e2e.Group(k) + `/v1" }}`,
	})
	s.Resources(stack.Provider("second", at(other)), stack.Chart("crds", "chart: ./crds"),
		stack.Chart("near", "chart: ./app", stack.DependsOn("crds")),
		stack.Chart("far", "chart: ./app", stack.DependsOn("crds"), stack.Using("second")),
		"outputs:\n  near: ${near.notes}\n  far: ${far.notes}\n")
	assert.Equal(t, map[string]any{"near": "true", "far": "false"}, s.Report("preview").Outputs())

	up := s.Start("up", "--skip-preview")
	up.WaitFor("waiting for Deployment")
	assert.Empty(t, stack.History(other, "far"))
	k.Release(k.Namespace, "operator")
	up.Succeeds()
	assert.Equal(t, firstRevision, stack.History(other, "far"))
}
