package checks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// The cluster is the test's own, since it has no default StorageClass, and more nodes than are read at first.
func TestWhatCanNeverStartIsWarnedOfAndStopsAStrictUpdate(t *testing.T) {
	t.Parallel()
	k := cluster.New(t, cluster.Options{Nodes: 21}).For(t)
	k.Delete("StorageClass", cluster.DefaultStorageClass)
	s := stack.New(t, k.Cluster, stack.Options{})
	user := s.SignIn(k)
	registry := chartserver.NewRegistry(t, chartserver.Options{})
	image, _ := registry.PublishImage("web", "1.0")
	pod := func(name, tag, node string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: {nodeSelector: {kubernetes.io/hostname: " + node + "}, " +
			"containers: [{name: main, image: '" + image + ":" + tag + "'}]}}"
	}
	// By its name, node-9 is listed last.
	s.Templates("sound", pod("sound", "1.0", "node-9"))
	s.Templates("stuck", pod("fine", "1.0", "node-9"), pod("stuck", "2.0", "node-99"), e2e.Claim("data"))

	s.Resources(stack.Chart("sound", "chart: ./sound"), stack.Chart("stuck", "chart: ./stuck"), config("checkImages", "true"))
	output := s.Preview()
	e2e.AssertLine(t, output, "warning", "/stuck: no node suits its nodeSelector", "[scheduling]")
	e2e.AssertLine(t, output, "warning", "/stuck: its image "+image+":2.0 can't be pulled", "[images]")
	e2e.AssertLine(t, output, "warning", "/data: it names no class", "[references]")
	e2e.AssertNoLine(t, output, "warning", "/sound:")
	e2e.AssertNoLine(t, output, "warning", "/fine:")
	assert.Equal(t, 1, registry.Count("manifests/1.0"))
	ofNodes := slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return !strings.HasPrefix(r.URI, "/api/v1/nodes") })
	assert.Len(t, ofNodes, 2, "a few nodes, and then all")

	s.Resources(stack.Chart("stuck", "chart: ./stuck, strictChecks: [scheduling, images, references]"))
	output = s.Fails("up", "--skip-preview")
	for _, check := range []string{"[scheduling]", "[images]", "[references]"} {
		e2e.AssertLine(t, output, "an error by this Chart's strictChecks", check)
	}
	assert.Empty(t, stored(k, user))
}

func TestOnlyADependencyThatChangesMayPushAnImage(t *testing.T) {
	_, s := shared.New(t)
	image, _ := chartserver.NewRegistry(t, chartserver.Options{}).PublishImage("web", "1.0")
	s.Templates("app", "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: main, image: '"+image+":2.0'}]}}")
	build := func(source string) string { return stack.Declare("pulumi:index:Stash", "build", "input: "+source) }
	app := stack.Chart("app", "chart: ./app, strictChecks: [images]", stack.DependsOn("build"))
	s.Resources(build("old"))
	s.Up("--skip-preview")

	s.Resources(build("new"), app)
	e2e.AssertLine(t, s.Preview(), "build may push it first")
	s.Resources(build("old"), app)
	e2e.AssertLine(t, s.Fails("preview"), "its image "+image+":2.0 can't be pulled")
}
