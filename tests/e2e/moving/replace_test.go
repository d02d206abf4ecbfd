package moving

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestNewNameOrNamespaceReplacesAReleaseButNotItsDependents(t *testing.T) {
	k, s := start(t)
	elsewhere := shared.Kube(t)
	for _, name := range []string{"renamed", "moved"} {
		s.Templates(name, settings, fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s-%s}}", k.Namespace, name))
	}
	s.Templates("app", settings)
	program := func(name, namespace string) {
		s.Resources(stack.Chart("renamed", "chart: ./renamed, name: "+name), stack.Chart("moved", "chart: ./moved, namespace: "+namespace),
			// The engine diffs this one with unknown inputs while its dependency is replaced.
			stack.Chart("dependent", `chart: ./app, name: "${renamed.status.chart}-user", namespace: "${renamed.status.namespace}"`))
	}
	program("before", k.Namespace)
	s.Up("--skip-preview")
	dependent := uid(t, k, "ConfigMap", "renamed-user")

	program("after", elsewhere.Namespace)
	preview := s.Report("preview")
	for _, name := range []string{"renamed", "moved"} {
		assert.Contains(t, preview.Steps(name), "replace", name)
		assert.Contains(t, preview.Said(name), "uninstall", name)
	}
	assert.NotContains(t, preview.Steps("dependent"), "replace")

	s.Up("--skip-preview")
	assert.Empty(t, stack.History(k, "before"))
	assert.Empty(t, stack.History(k, "moved"))
	assert.Nil(t, k.Get("ConfigMap", "before"))
	assert.Equal(t, firstRevision, stack.History(k, "after"))
	assert.Equal(t, firstRevision, stack.History(elsewhere, "moved"))
	assert.Equal(t, "after", cluster.Field(k.Get("ClusterRole", k.Namespace+"-renamed"), `.metadata.annotations.meta\.helm\.sh/release-name`))
	assert.NotNil(t, k.Get("ClusterRole", k.Namespace+"-moved"))
	assert.Equal(t, dependent, uid(t, k, "ConfigMap", "renamed-user"))
}

func TestReplacementThatDeletesDataNeedsAnOptIn(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec), e2e.Finalized(e2e.Widget(e2e.Group(k), "precious", "{}")),
		"{apiVersion: v1, kind: Namespace, metadata: {name: "+k.Namespace+"-own}}", `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`)
	s.Resources(stack.Chart("app", "chart: ./app, name: before"))
	s.Up("--skip-preview")
	claim := uid(t, k, "PersistentVolumeClaim", "data")

	s.Resources(stack.Chart("app", "chart: ./app, name: after"))
	for _, output := range []string{s.Fails("preview"), s.Fails("up", "--skip-preview")} {
		assert.Contains(t, output, "allowDataLoss")
		assert.Contains(t, output, "PersistentVolumeClaim "+k.Namespace+"/data")
		assert.Contains(t, output, "Widget "+k.Namespace+"/precious")
		assert.NotContains(t, output, "Namespace "+k.Namespace+"-own", "it is empty")
	}
	assert.Equal(t, claim, uid(t, k, "PersistentVolumeClaim", "data"))

	s.AllowDataLoss("*/PersistentVolumeClaim/data", "*/Widget/precious")
	s.Up()
	assert.Empty(t, stack.History(k, "before"))
	assert.NotEqual(t, claim, uid(t, k, "PersistentVolumeClaim", "data"))
}
