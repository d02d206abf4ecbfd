package lifecycle

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/finalizer"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func widgets(group string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: "v1", Resource: "widgets"}
}

// canary is a Deployment, and a Widget whose finalizer needs that Deployment.
func canary(group, name string) string {
	return e2e.Documents(e2e.Deployment(name, ""), e2e.Widget(group, name, "{targetRef: {name: "+name+"}}"))
}

var finalized = cluster.Has(".metadata.finalizers[0]", finalizer.Name)

func TestCustomResourcesAreRemovedWhileTheirTargetsAndControllerExist(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	kind := "widgets." + group
	finalizer.Start(t, k, finalizer.Options{Resource: widgets(group), RunsAs: "controller"})
	s.Chart("app", templates(e2e.WidgetCRD(group, e2e.AnySpec), e2e.Deployment("controller", ""),
		canary(group, "shop"), when("not .Values.closed", canary(group, "blog"))))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, namespace: "+k.Namespace))
	s.Must(up...)
	k.WaitFor(kind, "shop", finalized)
	k.WaitFor(kind, "blog", finalized)

	// The same objects do hang in Helm's order.
	s.Helm(3, "install", "twin", s.Chart("twin", templates(canary(group, "twin"))), "--namespace", k.Namespace)
	k.WaitFor(kind, "twin", finalized)
	s.StartHelm(3, "uninstall", "twin", "--namespace", k.Namespace, "--wait", "--timeout", "3s").Fails()
	require.True(t, cluster.Terminating(k.Get(kind, "twin")))
	k.Patch(kind, "twin", "test", "{metadata: {finalizers: null}}")

	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, values: {closed: true}, namespace: "+k.Namespace))
	s.AllowDataLoss(k.Namespace + "/Widget/blog")
	s.Must(up...)
	assert.Nil(t, k.Get(kind, "blog"))
	assert.Nil(t, k.Get("Deployment", "blog"))
	assert.NotNil(t, k.Get(kind, "shop"))

	s.Must(destroy...)
	assert.Empty(t, k.List("Deployment", ""))
	assert.Nil(t, k.Get("CustomResourceDefinition", kind))
	assert.Empty(t, history(k, "app"))
}

func TestDestroyFailsAndKeepsTheRecordUntilEveryObjectIsGone(t *testing.T) {
	k, s := shared.New(t)
	proxy := faultproxy.New(t, k.Cluster)
	s.Kubeconfig(proxy.Kubeconfig)
	s.Chart("app", templates(e2e.ConfigMap(own+"a", "{}"), e2e.ConfigMap(own+"b", "{}")))
	s.Resources(
		stack.Chart("held", "chart: ./app, timeout: 3, namespace: "+k.Namespace),
		stack.Chart("refused", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)
	k.Patch("ConfigMap", "held-a", "test", "{metadata: {finalizers: [example.com/one, example.com/two]}}")
	k.Patch("ConfigMap", "held-b", "test", "{metadata: {finalizers: [example.com/three]}}")
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if r.Method == http.MethodDelete && strings.HasSuffix(r.Path, "/refused-a") {
			return faultproxy.Forbidden
		}
		return faultproxy.None
	})

	for range 2 {
		output := s.Fails(destroy...)
		assert.Contains(t, output, "ConfigMap "+k.Namespace+"/held-a is not gone after 3s: it is held by the finalizer example.com/one and example.com/two")
		assert.Contains(t, output, "ConfigMap "+k.Namespace+"/held-b is not gone after 3s: it is held by the finalizer example.com/three")
		assert.Regexp(t, "ConfigMap "+k.Namespace+"/refused-a.*injected by the fault proxy", output)
		assert.Equal(t, []string{"example.com/one", "example.com/two"}, k.Get("ConfigMap", "held-a").GetFinalizers())
		assert.Equal(t, []string{"1 uninstalling"}, history(k, "held"))
		assert.Equal(t, []string{"1 uninstalling"}, history(k, "refused"))
	}

	proxy.Reset()
	k.Patch("ConfigMap", "held-a", "test", "{metadata: {finalizers: null}}")
	k.Patch("ConfigMap", "held-b", "test", "{metadata: {finalizers: null}}")
	s.Must(destroy...)
	assert.Empty(t, k.List("ConfigMap", "app.kubernetes.io/managed-by=Helm"))
	assert.Empty(t, k.List("Secret", "owner=helm"))
}

func TestRetriedDestroySkipsFinishedHooksAndReplacesFailedOnes(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(
		e2e.ConfigMap("config", "{}"),
		e2e.Job("backup", `{helm.sh/hook: pre-delete, helm.sh/hook-weight: "1", helm.sh/hook-delete-policy: hook-succeeded}`, ""),
		// With this policy Helm leaves the failed Job in the way of the next attempt.
		e2e.Job("drain", `{helm.sh/hook: pre-delete, helm.sh/hook-weight: "2", helm.sh/hook-delete-policy: hook-succeeded}`, "fail"),
		e2e.Job("sweep", "{helm.sh/hook: post-delete}", "fail")))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)

	assert.Contains(t, s.Fails(destroy...), "Job "+k.Namespace+"/drain")
	assert.NotNil(t, k.Get("ConfigMap", "config"))

	k.Release(k.Namespace, "drain")
	assert.Contains(t, s.Fails(destroy...), "Job "+k.Namespace+"/sweep")
	assert.Nil(t, k.Get("ConfigMap", "config"))
	assert.NotEmpty(t, history(k, "app"))

	k.Release(k.Namespace, "sweep")
	s.Must(destroy...)
	assert.Empty(t, history(k, "app"))
	inOrder(t, writes(k), "create jobs/backup", "create jobs/drain", "create jobs/drain", "delete configmaps/config",
		"create jobs/sweep", "create jobs/sweep")
}

func TestDestroySparesWhatIsNotItsOwnAndAcceptsWhatIsAlreadyGone(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	namespace := func(name string) string {
		return e2e.Documents("{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}",
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: ours, namespace: "+name+"}}")
	}
	lived, vacant := k.In(k.Namespace+"-lived"), k.In(k.Namespace+"-vacant")
	k.Apply(e2e.Documents(e2e.WidgetCRD(group, e2e.AnySpec), e2e.Widget(group, "probe", "{}")))
	s.Chart("spaces", templates(namespace(lived.Namespace), namespace(vacant.Namespace), annotated(e2e.ConfigMap("kept", "{}"), "helm.sh/resource-policy: keep")))
	s.Chart("gone", templates(e2e.ConfigMap("gone", "{}")))
	s.Chart("unserved", templates(e2e.Widget(group, "widget", "{}"), e2e.ConfigMap("beside-widget", "{}")))
	s.Resources(
		stack.Chart("spaces", "chart: ./spaces, namespace: "+k.Namespace),
		stack.Chart("gone", "chart: ./gone, namespace: "+k.Namespace),
		stack.Chart("unserved", "chart: ./unserved, namespace: "+k.Namespace))
	s.Must(up...)
	lived.Apply(e2e.ConfigMap("theirs", "{}"))
	s.Helm(3, "uninstall", "gone", "--namespace", k.Namespace)
	k.Delete("CustomResourceDefinition", "widgets."+group)
	k.WaitFor("CustomResourceDefinition", "widgets."+group, cluster.Gone)

	output := s.Must(destroy...)

	assert.Regexp(t, "warning: .*Namespace "+lived.Namespace+".*theirs", output)
	assert.NotNil(t, lived.Get("ConfigMap", "theirs"))
	assert.Nil(t, lived.Get("ConfigMap", "ours"))
	assert.Equal(t, "Active", field(k, "Namespace", lived.Namespace, ".status.phase"))
	assert.Nil(t, k.Get("Namespace", vacant.Namespace))
	assert.NotNil(t, k.Get("ConfigMap", "kept"))
	assert.Nil(t, k.Get("ConfigMap", "beside-widget"))
	assert.Empty(t, k.List("Secret", "owner=helm"))
}

func TestFailedDestroyCanBeAbandonedOrFinishedWithoutItsHooks(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("early", templates(e2e.ConfigMap("early", "{}"), hook("pre-delete", "fail")))
	s.Chart("late", templates(e2e.ConfigMap("late", "{}"), hook("post-delete", "fail")))
	program := func(inputs string) {
		s.Resources(
			stack.Chart("early", "chart: ./early, namespace: "+k.Namespace+", "+inputs),
			stack.Chart("late", "chart: ./late, namespace: "+k.Namespace+", "+inputs))
	}
	program("")
	s.Must(up...)
	s.Fails(destroy...)
	require.Nil(t, k.Get("ConfigMap", "late"))

	program("disableHooks: true")
	e2e.AssertLine(t, s.Up("--skip-preview"), "late", "a destroy began and didn't finish")
	assert.NotNil(t, k.Get("ConfigMap", "late"))
	assert.Equal(t, []string{"1 superseded", "2 deployed"}, history(k, "late"))
	assert.Equal(t, []string{"1 deployed"}, history(k, "early"))

	s.Must(destroy...)
	assert.Empty(t, k.List("Secret", "owner=helm"))
}

func TestUnreachableClusterFailsDestroyUnlessDeleteUnreachable(t *testing.T) {
	k, s := shared.New(t)
	proxy := faultproxy.New(t, k.Cluster)
	s.Kubeconfig(proxy.Kubeconfig)
	s.Chart("app", templates(e2e.ConfigMap("config", "{}")))
	app := stack.Chart("app", "chart: ./app, namespace: "+k.Namespace)
	s.Resources(app)
	s.Must(up...)
	proxy.Stop()

	assert.Contains(t, s.Fails(destroy...), "deleteUnreachable")

	s.Resources(app, "config: {'helmchain:deleteUnreachable': {value: true}}\n")
	// A destroy takes the provider's settings from the state.
	s.Must(up...)
	assert.Contains(t, s.Must(destroy...), "dropping release "+k.Namespace+"/app from the stack without uninstalling it")
	assert.Equal(t, []string{"1 deployed"}, history(k, "app"))
}
