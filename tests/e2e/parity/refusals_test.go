package parity

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// hookWithRights is a held pre-upgrade Job, under an account that the chart gives one rule.
func hookWithRights(k *cluster.Kube, rule string) string {
	const hook = "annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '-1'}"
	const rbac = "apiVersion: rbac.authorization.k8s.io/v1"
	metadata := "metadata: {name: " + k.Namespace + ", " + hook + "}"
	return e2e.Documents(
		"{apiVersion: v1, kind: ServiceAccount, "+metadata+"}",
		"{"+rbac+", kind: ClusterRole, "+metadata+", rules: ["+rule+"]}",
		"{"+rbac+", kind: ClusterRoleBinding, "+metadata+", roleRef: {kind: ClusterRole, name: "+k.Namespace+"}, "+
			"subjects: [{kind: ServiceAccount, name: "+k.Namespace+", namespace: "+k.Namespace+"}]}",
		e2e.InPod(e2e.Job("prepare", "{helm.sh/hook: pre-upgrade}", "held"), "serviceAccountName: "+k.Namespace))
}

func TestFaultThatAPreHookHasTheRightToCureIsAWarning(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	sized := func(typ string) string {
		return e2e.WidgetCRD(group, "{type: object, properties: {size: {type: "+typ+"}}}")
	}
	k.Apply(sized("integer"))
	k.WaitFor("CustomResourceDefinition", "widgets."+group, cluster.Is("Established"))
	s.Templates("app", e2e.Widget(group, "app", "{size: 1}"), e2e.Deployment("web", ""))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)

	next := []string{e2e.Widget(group, "app", "{size: big}"), strings.ReplaceAll(e2e.Deployment("web", ""), "{app: web}", "{app: moved}")}
	s.Templates("app", append(next, hookWithRights(k, `{apiGroups: [""], resources: [secrets], verbs: [delete]}`))...)
	refusal := s.Fails("preview")
	assert.Contains(t, refusal, "spec.size")
	assert.Contains(t, refusal, "spec.selector")
	assert.NotContains(t, refusal, "unless the hook")

	s.Templates("app", append(next, hookWithRights(k,
		"{apiGroups: [apps, apiextensions.k8s.io], resources: [deployments, customresourcedefinitions], verbs: [patch]}"))...)
	run := s.Start("up")
	k.WaitFor("Job", "prepare", cluster.Exists)
	k.Apply(sized("string"))
	k.Delete("Deployment", "web")
	k.Release(k.Namespace, "prepare")
	output := run.Succeeds()

	assert.Contains(t, output, "/prepare changes or deletes CustomResourceDefinition widgets."+group+" first")
	assert.Contains(t, output, "/prepare changes or deletes Deployment "+k.Namespace+"/web first")
	assert.Equal(t, "big", field(k, "widgets."+group, "app", ".spec.size"))
	assert.Equal(t, "moved", field(k, "Deployment", "web", ".spec.selector.matchLabels.app"))
}

func TestOddHooksThatHelmInstallsAreInstalled(t *testing.T) {
	k, s := start(t)
	helms := shared.Kube(t)
	unversioned := func(event string) string {
		return "{kind: Pod, metadata: {name: " + event + ", annotations: {helm.sh/hook: " + event + "}}}"
	}
	prefix := strings.Repeat("a", 61) + "-"
	// Under the default delete policy, Helm fails on deleting an object that has no name.
	hook := e2e.Job(prefix, "{helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-failed}", "")
	long := strings.Replace(hook, "name:", "generateName:", 1)
	s.Helm(3, "install", "app", s.Templates("app", unversioned("test"), unversioned("pre-upgrade"), long), "--namespace", helms.Namespace)
	s.Resources(stack.Chart("app", "chart: ./app"))

	output := s.Up()

	assert.Contains(t, output, "so that pre-upgrade hook can't run")
	assert.NotContains(t, output, "test hook")
	for _, in := range []*cluster.Kube{k, helms} {
		assert.Regexp(t, `^a{58}\w{5}$`, in.List("Job", "")[0].GetName())
	}
	s.Resources(stack.Chart("app", "chart: ./app, values: {a: b}"))
	assert.Contains(t, s.Fails("preview"), "a document has no apiVersion or no kind")
	s.Destroy("--skip-preview")
}
