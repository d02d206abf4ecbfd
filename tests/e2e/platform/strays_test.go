package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestThePodsOfAKilledRecreationStayTheReleases(t *testing.T) {
	k, s := start(t)
	s.Templates("app", statefulSet)
	k.Release(k.Namespace, "db")
	program := func(label string) {
		s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, recreate: [{kind: StatefulSet}], values: {size: 1Gi, claims: [data], label: "+label+"}"))
	}
	killRecreation := func() {
		k.Patch("StatefulSet", "db", "operator", "{metadata: {finalizers: [example.com/slow]}}")
		program("new")
		run := s.Start("up", "--skip-preview")
		k.Eventually("its pods are orphaned", func() bool {
			old := k.Get("StatefulSet", "db")
			return cluster.Terminating(old) && len(old.GetFinalizers()) == 1
		})
		run.KillProvider()
		run.Fails()
		k.Delete("Lease", "helmchain.app")
		k.Patch("StatefulSet", "db", "operator", "{metadata: {finalizers: []}}")
		k.WaitFor("StatefulSet", "db", cluster.Gone)
	}
	program("old")
	s.Up("--skip-preview")
	pod := uid(t, k, "Pod", "db-0")

	killRecreation()
	program("old")
	s.Up("--skip-preview")
	assert.Equal(t, pod, uid(t, k, "Pod", "db-0"), "going back takes the pods back")
	assert.Equal(t, string(uid(t, k, "StatefulSet", "db")), cluster.Field(k.Get("Pod", "db-0"), ".metadata.ownerReferences[0].uid"))

	killRecreation()
	k.Apply("{apiVersion: v1, kind: Pod, metadata: {name: db-7, labels: {app: other}}, spec: {containers: [{name: main, image: db}]}}")
	s.Destroy()
	assert.Empty(t, k.List("Pod", "app!=other"))
	assert.Empty(t, k.List("ControllerRevision", ""))
	assert.NotNil(t, k.Get("Pod", "db-7"), "it only has such a name")
	assert.Len(t, k.List("PersistentVolumeClaim", ""), 2)
}
