package sdk

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// team is the program of testdata/team-*, in one language. There is no ambient kubeconfig, so only the program's
// kubernetes.Provider leads to the cluster.
type team struct {
	*stack.Stack
	t   *testing.T
	k   *cluster.Kube
	run runner
}

func newTeam(t *testing.T, language string) *team {
	t.Helper()
	s := project(t, "tests/e2e/sdk/testdata/team-"+language, stack.Options{Peer: true})
	return &team{Stack: s, t: t, k: first.Kube(t)}
}

func TestATeamsPlatformInPython(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "python3")
	team := newTeam(t, "python")
	team.run = pythonFromWheel(t, team.Stack)
	team.previewsRancherBackup()

	team.configure("watch=false")
	assert.Contains(t, team.run("dev", "preview").Fails(), "Required CRDs are missing")
	team.configure("watch=true")

	team.deploys()
}

func TestATeamsPlatformInTypeScript(t *testing.T) {
	t.Parallel()
	tools.Optional(t, "npm")
	team := newTeam(t, "typescript")
	team.run = nodeFromTarball(t, team.Stack)
	team.previewsRancherBackup()
	team.deploys()
}

func TestATeamsPlatformInGo(t *testing.T) {
	t.Parallel()
	team := newTeam(t, "go")
	for _, file := range []string{"go.mod", "go.sum"} {
		team.Write(file, read(t, clone(t), "examples", "go", file))
	}
	team.run = goFromClone(t, team.Stack)
	team.previewsRancherBackup()
	team.deploys()
}

func (m *team) configure(settings ...string) {
	m.t.Helper()
	args := []string{"config", "set-all"}
	for _, setting := range settings {
		args = append(args, "--plaintext", setting)
	}
	m.Must(args...)
}

func (m *team) previewsRancherBackup() {
	charts := tools.Charts(m.t)
	m.Write("file.yaml", e2e.ConfigMap("from-file", "{}"))
	m.Write("overlay/kustomization.yaml", "namePrefix: built-\nresources: [base.yaml]\n")
	m.Write("overlay/base.yaml", e2e.ConfigMap("base", "{}"))
	m.configure("linked=false", "image=one", "kubeconfig="+m.Write("cluster.yaml", stack.InNamespace(m.k.Kubeconfig(), m.k.Namespace)),
		"crds="+filepath.Join(charts, "rancher-backup-crd-11.0.1.tgz"), "app="+filepath.Join(charts, "rancher-backup-11.0.1.tgz"))
	assert.Contains(m.t, m.run("dev", "preview").Fails(), "Required CRDs are missing")
	m.configure("linked=true")
	assert.Contains(m.t, m.run("dev", "preview").Succeeds(), "+ ResourceSet rancher-resource-set-basic")
}

func (m *team) deploys() {
	t, k, group := m.t, m.k, e2e.Group(m.k)
	const token = "made-by-the-chart"
	m.Templates("crds", e2e.WidgetCRD(group, e2e.AnySpec))
	m.Templates("app", e2e.Deployment("app", ""), e2e.Job("smoke", "{helm.sh/hook: test}", ""),
		"{apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {token: "+token+"}}",
		strings.Replace(e2e.Job("seed", "{}", ""), "example.invalid/job", "{{ .Values.seedImage }}", 1),
		e2e.When(`.Capabilities.APIVersions.Has "`+group+`/v1"`, e2e.Widget(group, "gated", "{}")))
	m.Write("file.yaml", e2e.Widget(group, "from-file", "{}"))
	m.configure("crds=./crds", "app=./app")
	handed := func(key string) string { return cluster.Field(k.Get("ConfigMap", "app"), ".data."+key) }

	output := m.run("dev", "preview").Succeeds()
	for _, object := range []string{"Widget %/gated", "Widget %/from-file", "ConfigMap %/app", "ConfigMap %/built-base"} {
		assert.Contains(t, output, "+ "+strings.Replace(object, "%", k.Namespace, 1))
	}
	assert.Equal(t, 3, strings.Count(output, "cluster: context test, from the kubernetes provider cluster"), output)

	output += m.run("dev", "up").Succeeds()
	assert.Len(t, k.List("widgets."+group, ""), 2)
	assert.Equal(t, "2", cluster.Field(k.Get("Deployment", "app"), ".status.readyReplicas"))
	assert.Equal(t, "1", cluster.Field(k.Get("Job", "smoke"), ".status.succeeded"))
	assert.Equal(t, []string{token, "one", "{{ $labels.pod }}"}, []string{handed("token"), handed("image"), handed("snake_key")})
	m.run("dev", "preview", "--expect-no-changes").Succeeds()

	m.configure("image=two")
	changing := m.run("dev", "preview").Succeeds()
	assert.Contains(t, changing, "! recreated: Job "+k.Namespace+"/seed")
	assert.Contains(t, changing, "~ ConfigMap "+k.Namespace+"/app")
	output += changing + m.run("dev", "up").Succeeds()
	assert.Equal(t, []string{token, "two"}, []string{handed("token"), handed("image")})
	assert.NotContains(t, output+m.State().Text, token)

	destroyed := m.Destroy("--skip-preview")
	assert.Empty(t, k.List("Secret", ""))
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+group), destroyed)
}
