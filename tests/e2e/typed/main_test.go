// Package typed generates the SDKs of typed charts with `pulumi package add`, and checks and runs programs that use them.
package typed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// A project is in one language, and has a repository with two versions of testdata/web-shop.
type project struct {
	*stack.Stack
	language
	t          *testing.T
	k          *cluster.Kube
	repository *chartserver.Repository
	// check runs the language's type checker on the program.
	check func() (output string, err error)
}

func newProject(t *testing.T, l language) *project {
	t.Helper()
	t.Parallel()
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{Peer: true})
	s.Write("Pulumi.yaml", "name: "+stack.Project+"\nruntime: "+l.runtime+"\n")
	require.NoError(t, os.CopyFS(s.Dir, os.DirFS(filepath.Join("testdata", l.runtime))))
	p := &project{Stack: s, language: l, t: t, k: k, repository: chartserver.NewRepository(t, chartserver.Options{})}
	p.check = l.prepare(t, s)
	p.publish("1.0.0", "replicaCount")
	p.publish("2.0.0", "replicas")
	return p
}

// publish serves a version of the shop that has its own name for one key. A release called shop needs the CRD of the chart between.
func (p *project) publish(version, replicaKey string) {
	files := map[string]string{"templates/widget.yaml": e2e.When(`eq .Release.Name "shop"`, e2e.Widget(p.group("between"), "shop", "{}"))}
	for _, name := range []string{"values.yaml", "templates/shop.yaml"} {
		files[name] = strings.ReplaceAll(read(p.t, "testdata", "web-shop", name), "replicaCount", replicaKey)
	}
	p.repository.Publish(chartserver.Chart{Name: "web-shop", Version: version, Files: files})
}

// group is the API group of the CRD in a chart.
func (p *project) group(chart string) string { return chart + "." + e2e.Group(p.k) }

func (p *project) addShop(flags string) {
	p.t.Helper()
	p.Must("package", "add", "helmchain", "--extension", "web-shop --repo "+p.repository.URL+" "+flags)
}

// An edit replaces a text that the program has once.
type edit struct{ from, to string }

// edit changes the program, and returns a function that changes it back.
func (p *project) edit(e edit) (undo func()) {
	p.t.Helper()
	before := read(p.t, p.Dir, p.file)
	require.Equal(p.t, 1, strings.Count(before, e.from), e.from)
	p.Write(p.file, strings.Replace(before, e.from, e.to, 1))
	return func() { p.Write(p.file, before) }
}

func (p *project) compiles() {
	p.t.Helper()
	output, err := p.check()
	require.NoError(p.t, err, output)
}

func (p *project) failsToCompile() string {
	p.t.Helper()
	output, err := p.check()
	require.Error(p.t, err, output)
	return output
}

// data returns what a release of the shop made of its values.
func data(k *cluster.Kube, release string) map[string]any {
	configMap := k.Get("ConfigMap", release)
	if configMap == nil {
		return nil
	}
	return configMap.Object["data"].(map[string]any)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}
