package checks_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// deployer has the rights to Helm's records and the lock in one namespace, and those that grant gives it.
type deployer struct {
	t                *testing.T
	k                *cluster.Kube
	kubeconfig, user string
	grants           int
}

func newDeployer(t *testing.T, k *cluster.Kube) *deployer {
	d := &deployer{t: t, k: k}
	d.kubeconfig, d.user = k.Account(k.Namespace, false)
	d.grant()
	return d
}

// grant replaces its rules, and waits until they are in force.
func (d *deployer) grant(rules ...string) {
	d.grants++
	marker := fmt.Sprint("grant", d.grants)
	manifest := fmt.Sprintf("apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: %s}\nrules:\n", d.k.Namespace)
	for _, rule := range append(rules, rule("'', coordination.k8s.io", "secrets, leases", "'*'"), rule("''", marker, "get")) {
		manifest += "  - " + rule + "\n"
	}
	d.k.Apply(manifest)
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: d.user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: d.k.Namespace, Verb: "get", Resource: marker},
	}}
	d.k.Eventually("the rules", func() bool {
		answer, err := d.k.Client.AuthorizationV1().SubjectAccessReviews().Create(d.t.Context(), review, metav1.CreateOptions{})
		require.NoError(d.t, err)
		return answer.Status.Allowed
	})
}

func rule(groups, resources, verbs string) string {
	return fmt.Sprintf("{apiGroups: [%s], resources: [%s], verbs: [%s]}", groups, resources, verbs)
}

func role(kind, name, rule string) string {
	return fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s}, rules: [%s]}", kind, name, rule)
}

func binding(name, kind, role, subject string) string {
	return fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %s}, "+
		"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}, subjects: [{%s}]}", name, kind, role, subject)
}

func TestAnOperationThatLacksARightWritesNothing(t *testing.T) {
	k, s := shared.New(t)
	d := newDeployer(t, k)
	s.Kubeconfig(d.kubeconfig)
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	refused := func(need string, command ...string) {
		t.Helper()
		before := len(stored(k, d.user))
		e2e.AssertLine(t, s.Fails(command...), "cannot "+need, " in namespace "+k.Namespace, "[rights]")
		assert.Empty(t, stored(k, d.user)[before:])
	}

	s.Templates("app", e2e.ConfigMap("settings", "{a: one}"), e2e.ConfigMap("old", "{}"), hookJob("migrate", "post-install"))
	d.grant(rule("''", "configmaps", "get, create"), rule("batch", "jobs", "get"))
	refused(`create resource "jobs" in API group "batch"`, "up", "--skip-preview")
	d.grant(rule("'', batch", "configmaps, jobs", "get, create"))
	s.Up()

	s.Templates("app", e2e.ConfigMap("settings", "{a: two}"))
	refused(`patch resource "configmaps"`, "up", "--skip-preview")
	named := "{apiGroups: [''], resources: [configmaps], verbs: [patch], resourceNames: [settings]}"
	d.grant(rule("'', batch", "configmaps, jobs", "get, create"), named)
	refused(`delete resource "configmaps"`, "preview")
	refused(`delete resource "configmaps"`, "destroy", "--skip-preview")

	d.grant(rule("'', batch", "configmaps, jobs", "get, create, delete"), named)
	s.Up()
	k.Delete("ConfigMap", "settings")
	d.grant(rule("'', batch", "configmaps, jobs", "get, delete"))
	refused(`create resource "configmaps"`, "up", "--skip-preview", "--refresh")
	s.Destroy()
}

func TestEscalationIsForeseenUnlessTheCredentialsMayEscalateAndBind(t *testing.T) {
	k, s := shared.New(t)
	d := newDeployer(t, k)
	s.Kubeconfig(d.kubeconfig)
	const rbac = "rbac.authorization.k8s.io"
	s.Templates("app", role("Role", "reaper", rule("''", "pods", "delete")), binding("reaper", "Role", "reaper", "kind: ServiceAccount, name: default"),
		binding("editor", "ClusterRole", "edit", "kind: ServiceAccount, name: default"))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))

	d.grant(rule(rbac, "roles, rolebindings", "get, create"))
	output := s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "Role "+k.Namespace+"/reaper", "(delete pods)", "cannot escalate", "[rights]")
	e2e.AssertLine(t, output, "RoleBinding "+k.Namespace+"/reaper", "(delete pods)", "cannot bind", "[rights]")
	e2e.AssertLine(t, output, "RoleBinding "+k.Namespace+"/editor", "cannot bind ClusterRole edit", "[rights]")
	assert.Empty(t, stored(k, d.user))

	d.grant(rule(rbac, "roles, rolebindings, clusterroles", "get, create, escalate, bind"))
	e2e.AssertNoLine(t, s.Up(), "[rights]")
}

func TestARightThatADependencyGrantsIsNoErrorInAPreview(t *testing.T) {
	k, s := shared.New(t)
	d := newDeployer(t, k)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	s.Write("deployer.yaml", d.kubeconfig)
	s.Resources(
		stack.Chart("access", "chart: ./access, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, kubeconfig: ./deployer.yaml, namespace: "+k.Namespace, stack.DependsOn("access")))
	grantTo := func(user string) {
		s.Templates("access", role("Role", "settings", rule("''", "services", "get")), binding("settings", "ClusterRole", "edit", "kind: User, name: '"+user+"'"))
	}

	grantTo("someone-else")
	e2e.AssertLine(t, s.Fails("preview"), `cannot create resource "configmaps"`, k.Namespace+" [rights]")
	grantTo(d.user)
	e2e.AssertLine(t, s.Up(), "warning", `cannot create resource "configmaps"`, "unless RoleBinding "+k.Namespace+"/settings grants", "[rights]")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
}

func TestARepairCountsOnARightThatADependencyGrants(t *testing.T) {
	k, s := shared.New(t)
	d := newDeployer(t, k)
	d.grant(rule("''", "configmaps", "get, create"))
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	s.Templates("access", e2e.ConfigMap("access", "{}"))
	s.Write("deployer.yaml", d.kubeconfig)
	s.Resources(
		stack.Chart("access", "chart: ./access, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, kubeconfig: ./deployer.yaml, namespace: "+k.Namespace, stack.DependsOn("access")))
	s.Up("--skip-preview")

	d.grant(rule("''", "configmaps", "get"))
	k.Delete("ConfigMap", "settings")
	e2e.AssertLine(t, s.Fails("preview", "--refresh"), `cannot create resource "configmaps"`, k.Namespace+" [rights]")
	s.Templates("access", binding("settings", "ClusterRole", "edit", "kind: User, name: '"+d.user+"'"))
	e2e.AssertLine(t, s.Up("--refresh"), "warning", "unless RoleBinding "+k.Namespace+"/settings grants", "[rights]")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
}

func TestAnAdministratorIsAskedAboutOnceAndAViewerIsNotHeldToADeployersRights(t *testing.T) {
	k, s := shared.New(t)
	admin := s.SignIn(k)
	s.Templates("first", e2e.ConfigMap("first", "{}"), role("Role", "reader", rule("''", "pods", "get")))
	s.Templates("second", e2e.Deployment("web", ""))
	s.Resources(
		stack.Chart("first", "chart: ./first, namespace: "+k.Namespace),
		stack.Chart("second", "chart: ./second, namespace: "+k.Namespace))

	viewer, user := k.Account("view", true)
	s.Write("viewer.yaml", viewer)
	s.Resources(stack.Chart("first", "chart: ./first, kubeconfig: ./viewer.yaml, namespace: "+k.Namespace))
	output := s.Preview()
	e2e.AssertLine(t, output, "the rights that the update needs, since these credentials can't deploy")
	e2e.AssertLine(t, output, "could not be read", "ValidatingWebhookConfiguration objects")
	assert.False(t, slices.ContainsFunc(k.Requests(user), cluster.Request.IsWrite))

	s.Resources(
		stack.Chart("first", "chart: ./first, namespace: "+k.Namespace),
		stack.Chart("second", "chart: ./second, namespace: "+k.Namespace))
	s.Up("--skip-preview")
	assert.Len(t, slices.DeleteFunc(k.Requests(admin), func(r cluster.Request) bool { return !r.IsReview() }), 1)
	assert.False(t, slices.ContainsFunc(k.Requests(admin), cluster.Request.IsDryRun))
}
