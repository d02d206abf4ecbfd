package typed

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const password = "open-the-shop"

func TestATypedProgramDeploysInPython(t *testing.T) {
	p := newProgram(t, python)
	p.refusesMistakes()
	p.deploys()
}

func TestTypedChartsLifeInPython(t *testing.T)     { newProgram(t, python).livesItsLife() }
func TestTypedChartsLifeInGo(t *testing.T)         { newProgram(t, golang).livesItsLife() }
func TestTypedChartsLifeInTypeScript(t *testing.T) { newProgram(t, typeScript).livesItsLife() }

// A program is a project with the packages and the settings that the programs of testdata need. Its providers differ in
// their namespaces, so where a release is shows which provider had it.
type program struct {
	*project
	explicit, kubernetes *cluster.Kube
}

func newProgram(t *testing.T, l language) *program {
	t.Helper()
	p := &program{project: newProject(t, l), explicit: shared.Kube(t), kubernetes: shared.Kube(t)}
	p.Templates("widgets", e2e.WidgetCRD(p.group("widgets"), e2e.AnySpec))
	p.Templates("between", e2e.Widget(p.group("widgets"), "between", "{}"), e2e.WidgetCRD(p.group("between"), e2e.AnySpec))
	p.Must("package", "add", "helmchain", "--extension", "./widgets")
	p.addShop("--version 1.0.0")
	p.Must("config", "set-all", "--secret", "password="+password, "--plaintext", "helmchain:namespace="+p.k.Namespace,
		"--plaintext", "explicit="+p.explicit.Namespace, "--plaintext", "kubernetes="+p.kubernetes.Namespace)
	return p
}

func (p *program) livesItsLife() {
	p.refusesMistakes()
	p.needsItsDependency()
	p.deploys()
	p.Refresh("--expect-no-changes", "--skip-preview")
	assert.Contains(p.t, p.Unchanged(), "recheck: ", "the explicit provider asks for it")
	p.upgrades()
	p.Destroy("--skip-preview")
	for _, k := range []*cluster.Kube{p.k, p.explicit, p.kubernetes} {
		assert.Empty(p.t, k.List("Secret", ""), "neither a Secret nor a release's record is left")
	}
	assert.Nil(p.t, p.k.Get("CustomResourceDefinition", "widgets."+p.group("widgets")))
}

func (p *program) refusesMistakes() {
	p.compiles()
	for _, m := range p.mistakes {
		undo := p.edit(m.edit)
		assert.Contains(p.t, p.failsToCompile(), m.complaint)
		undo()
	}
}

func (p *program) needsItsDependency() {
	defer p.edit(p.unlink)()
	assert.Contains(p.t, p.Fails("preview"), p.group("between"))
}

// deploys starts with a preview, in which no CRD exists yet and the provider's ID is unknown.
func (p *program) deploys() {
	t := p.t
	output := p.Up("--diff")
	state := p.State()
	explicit := state.Find(stack.ProviderType, "explicit")
	require.NotNil(t, explicit)
	assert.Equal(t, map[string]any{
		"version": "1.0.0", "replicas": "2", "image": "example.invalid/typed:extra", "logLevel": "debug", "maxConnections": "20",
		"tlsMode": "strict", "timeToLive": "5m", "tracing": "true", "secondFactor": "true", "region": "north",
		"annotations": `{"example.com/camelKey":"b","snake_key":"a"}`, "greeting": "hello you", "buildId": explicit.ID,
	}, data(p.k, "shop"))
	assert.NotNil(t, p.k.Get("widgets."+p.group("widgets"), "between"))
	assert.NotNil(t, p.k.Get("widgets."+p.group("between"), "shop"))
	assert.Regexp(t, `revision *: 1\n`, output)

	encoded := base64.StdEncoding.EncodeToString([]byte(password))
	assert.Equal(t, encoded, cluster.Field(p.k.Get("Secret", "shop"), ".data.password"))
	assert.NotContains(t, output+state.Text, password)
	assert.NotContains(t, output+state.Text, encoded)

	for _, release := range []string{"by-provider", "by-providers", "by-parent"} {
		assert.Equal(t, "warn", data(p.explicit, release)["logLevel"], release)
	}
	assert.Equal(t, "warn", data(p.kubernetes, "by-kubernetes")["logLevel"])
}

func (p *program) upgrades() {
	p.addShop("--version 2.0.0")
	assert.Contains(p.t, p.failsToCompile(), p.upgrade.complaint)
	p.edit(p.upgrade.edit)
	p.compiles()
	p.Up("--skip-preview")
	assert.Subset(p.t, data(p.k, "shop"), map[string]any{"version": "2.0.0", "replicas": "2"})
}
