package lifecycle

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// hold keeps the pod of a Deployment from going, as one that is slow to shut down. It returns the pod's name.
func hold(k *cluster.Kube, deployment string) string {
	k.Eventually("the pod of "+deployment, func() bool { return len(k.List("Pod", "app="+deployment)) == 1 })
	pod := k.List("Pod", "app="+deployment)[0].GetName()
	k.Patch("Pod", pod, "test", "{metadata: {finalizers: [example.com/hold]}}")
	return pod
}

func letGo(k *cluster.Kube, pod string) {
	k.Patch("Pod", pod, "test", "{metadata: {finalizers: null}}")
}

func TestADestroyWaitsForPodsAlsoAfterItWasKilled(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	s.Chart("base", templates(e2e.WidgetCRD(group, e2e.AnySpec), e2e.ConfigMap("driver", "{}")))
	s.Chart("app", templates(e2e.Widget(group, "db", "{}"), e2e.Deployment("operator", ""), e2e.ConfigMap("settings", "{}")))
	s.Resources(
		stack.Chart("base", "chart: ./base, namespace: "+k.Namespace),
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("base")))
	s.Must(up...)
	k.Apply(e2e.Deployment("db", ""))
	k.Own("widgets."+group, "db", "Deployment", "db")
	database, operator := hold(k, "db"), hold(k, "operator")
	waitsFor := func(pod string) *stack.Running {
		run := s.Start(destroy...)
		run.WaitFor("waiting for Pod " + k.Namespace + "/" + pod)
		return run
	}
	kill := func(run *stack.Running) {
		run.KillProvider()
		run.Fails()
		k.Delete("Lease", "helmchain.app")
	}

	kill(waitsFor(database))
	// The garbage collector may take half a minute to learn of the kind. After this, nothing leads from the pod to the Widget.
	if err := k.Resource("Deployment").Delete(t.Context(), "db", metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		require.NoError(t, err)
	}
	k.WaitFor("Pod", database, cluster.Terminating)
	run := waitsFor(database)
	assert.False(t, cluster.Terminating(k.Get("Deployment", "operator")))
	letGo(k, database)
	run.WaitFor("waiting for Pod " + k.Namespace + "/" + operator)
	kill(run)

	run = waitsFor(operator + " (it is held by the finalizer example.com/hold)")
	assert.NotNil(t, k.Get("ConfigMap", "settings"))
	assert.NotNil(t, k.Get("ConfigMap", "driver"))
	letGo(k, operator)
	run.Succeeds()
	assert.Empty(t, k.List("Pod", ""))
	assert.Empty(t, k.List("Deployment", ""))
}

func TestAPodThatNeverGoesFailsNeitherAPruneNorARollback(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.Deployment("{{ .Values.name }}", "{{ .Values.pod }}")))
	program := func(values string) {
		s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+", "+values))
	}
	program("values: {name: old, pod: " + healthy + "}")
	s.Must(up...)
	old := hold(k, "old")

	program("values: {name: new, pod: image-pull}, atomic: true, timeout: 1, readiness: [{kind: Deployment, name: old, check: none}]")
	output := s.Fails(up...)
	assert.Contains(t, output, "warning: Pod "+k.Namespace+"/"+old+" is not gone after 1s")
	assert.Contains(t, output, "Deployment "+k.Namespace+"/new is not ready")
	assert.Contains(t, output, "rolled back to revision 1")
	letGo(k, old)
	assert.Nil(t, k.Get("Deployment", "new"))
	assert.False(t, cluster.Terminating(k.Get("Deployment", "old")))
}

func TestAClaimThatSomeoneMountsDoesNotHoldUpItsStatefulSet(t *testing.T) {
	k, s := shared.New(t)
	set := strings.Replace(e2e.Deployment("db", ""), "kind: Deployment", "kind: StatefulSet", 1) + `
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}]`
	s.Chart("app", templates(set))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, namespace: "+k.Namespace))
	s.Must(up...)
	k.Apply(e2e.Mounting(e2e.Deployment("backup", ""), "data-db-0"))
	k.WaitFor("Deployment", "backup", cluster.Has(".status.readyReplicas", "1"))

	s.Must(destroy...)
	assert.Nil(t, k.Get("StatefulSet", "db"))
	assert.Nil(t, k.Get("Pod", "db-0"))
	k.WaitFor("PersistentVolumeClaim", "data-db-0", cluster.Terminating)
}

func TestConfigurationOutlastsThePodsThatUseIt(t *testing.T) {
	k, s := shared.New(t)
	const name = "web-{{ .Values.version }}"
	web := e2e.InPod(e2e.Deployment("web", "{{ .Values.pod }}"), "volumes: [{name: settings, configMap: {name: "+name+" }}]")
	s.Chart("app", templates(e2e.InPod(web, "serviceAccountName: "+name), e2e.ConfigMap(name, "{}"),
		"apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: "+name))
	program := func(properties string) {
		s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+", "+properties))
	}
	left := func() (names []string) {
		for _, kind := range []string{"ConfigMap", "ServiceAccount"} {
			for _, o := range k.List(kind, "app.kubernetes.io/managed-by=Helm") {
				names = append(names, o.GetName())
			}
		}
		return names
	}
	program("values: {version: a, pod: " + healthy + "}")
	s.Must(up...)

	program("values: {version: b, pod: image-pull}, timeout: 1")
	assert.Contains(t, s.Fails(up...), "Deployment "+k.Namespace+"/web is not ready")
	require.Equal(t, []string{"web-a", "web-b", "web-a", "web-b"}, left())

	program("values: {version: c, pod: " + healthy + "}")
	s.Must(up...)
	assert.Equal(t, []string{"web-c", "web-c"}, left())
	assert.Len(t, k.List("Pod", ""), 1)
}
