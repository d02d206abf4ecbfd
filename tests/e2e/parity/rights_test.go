package parity

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// documentedRole applies the role in docs/details.md, after some replacements, and returns a kubeconfig that has it.
func documentedRole(t *testing.T, k *cluster.Kube, replacements ...string) string {
	t.Helper()
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "details.md"))
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)### Rights to deploy.*?```yaml\n(apiVersion: rbac.*?)```").FindSubmatch(page)
	require.NotNil(t, block)
	k.Apply(strings.NewReplacer(append(replacements, "shop-deployer", k.Namespace)...).Replace(string(block[1])))
	kubeconfig, _ := k.Account(k.Namespace, false)
	return stack.InNamespace(kubeconfig, k.Namespace)
}

var shop = []string{
	e2e.ConfigMap("config", `{v: "{{ .Values.v }}"}`), e2e.Deployment("web", "1s"), service("web"),
	e2e.Job("migrate", "{helm.sh/hook: 'pre-install,pre-upgrade,pre-delete', helm.sh/hook-delete-policy: hook-succeeded}", ""),
}

func TestRoleThatIsEnoughForHelmIsEnough(t *testing.T) {
	k, s := start(t)
	// Helm waits for a Deployment by listing its ReplicaSets. Nothing else is patched, listed or watched without need.
	s.Kubeconfig(documentedRole(t, k, ", patch", "", "[leases]", "[none]", "rules:", "rules:\n  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}"))
	s.Helm(3, "install", "app", s.Templates("app", shop...), "--wait")
	s.Helm(3, "uninstall", "app")
	k.WaitFor("Deployment", "web", cluster.Gone)

	s.Resources(stack.Chart("app", "chart: ./app"))
	assert.Contains(t, s.Up(), "going on without a lock")
	assert.Equal(t, "1", field(k, "Deployment", "web", ".status.readyReplicas"))
	s.Up("--skip-preview", "--refresh", "--expect-no-changes")

	s.Resources(stack.Chart("app", "chart: ./app, values: {v: 2}"))
	assert.Contains(t, s.Fails(up...), `cannot patch resource "configmaps"`, "an upgrade needs more, as Helm's does")
	s.Destroy()
	assert.Nil(t, k.Get("Deployment", "web"))
	assert.Empty(t, stack.History(k, "app"))
}

func TestDocumentedRoleInstallsUpgradesAndDestroys(t *testing.T) {
	k, s := start(t)
	s.Kubeconfig(documentedRole(t, k))
	s.Templates("app", shop...)
	for _, value := range []string{"1", "2"} {
		s.Resources(stack.Chart("app", "chart: ./app, values: {v: "+value+"}"))
		assert.NotContains(t, s.Must(up...), "warning")
		assert.Equal(t, value, field(k, "ConfigMap", "config", ".data.v"))
	}
	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("ConfigMap", "config"))
}

func TestForbiddenKindInOneUpgradeBlocksNothingAfterIt(t *testing.T) {
	k, s := start(t)
	kubeconfig, _ := k.Account("edit", false)
	s.Kubeconfig(stack.InNamespace(kubeconfig, k.Namespace))
	const role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: extra"
	s.Templates("app", e2e.ConfigMap("config", `{v: "{{ .Values.v }}"}`),
		e2e.When(".Values.role", role), e2e.When(".Values.hook", e2e.Annotated(role+"-hook", "helm.sh/hook: pre-upgrade")))
	run := func(values string) *stack.Running {
		s.Resources(stack.Chart("app", "chart: ./app, values: {"+values+"}"))
		return s.Start(up...)
	}
	run("v: 1").Succeeds()

	assert.Contains(t, run("v: 2, role: true").Fails(), "nothing was changed in release")
	assert.Equal(t, []string{"1 deployed"}, stack.History(k, "app"))

	// The first release of the provider found out only while it wrote.
	require.NoError(t, s.UseProvider("0a56635"))
	run("v: 3, role: true").Fails()
	require.Equal(t, []string{"1 deployed", "2 failed"}, stack.History(k, "app"))
	require.NoError(t, s.UseProvider(""))
	assert.Contains(t, run("v: 4").Succeeds(), "these credentials can't read it, and the revision that has it failed")
	assert.Equal(t, "4", field(k, "ConfigMap", "config", ".data.v"))

	run("v: 5, hook: true").Fails()
	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("ConfigMap", "config"))
}

func TestRoleMayCreateANamespaceThatItCannotReadAndLeaveCRDsThatItCannotChange(t *testing.T) {
	k, s := start(t)
	group, widget := widgets(k)
	k.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ` + k.Namespace + `}, rules: [
  {apiGroups: [""], resources: [namespaces], verbs: [create]}, {apiGroups: ["", ` + group + `], resources: [secrets, widgets], verbs: ["*"]}]}`)
	kubeconfig, _ := k.Account(k.Namespace, true)
	s.Kubeconfig(kubeconfig)
	chart := func(crdGroup string) {
		s.Chart("app", map[string]string{"crds/a.yaml": e2e.WidgetCRD(crdGroup, e2e.AnySpec), "templates/a.yaml": e2e.Widget(group, "app", "{}")})
	}
	s.Resources(stack.Chart("app", "chart: ./app, createNamespace: true, namespace: "+k.Namespace+"-new"))

	chart("unserved." + group)
	assert.Contains(t, s.Fails(up...), `cannot create resource "customresourcedefinitions"`)
	chart(group)
	assert.Contains(t, s.Must(up...), "leaving CustomResourceDefinition "+widget+" as it is")
	assert.NotNil(t, k.In(k.Namespace+"-new").Get(widget, "app"))
}
