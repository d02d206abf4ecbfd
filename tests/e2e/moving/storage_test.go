package moving

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func copyObject(t *testing.T, from, to *cluster.Kube, kind, name string) {
	t.Helper()
	o := from.Get(kind, name)
	o.SetNamespace(to.Namespace)
	o.SetResourceVersion("")
	_, err := to.Resource(kind).Create(t.Context(), o, metav1.CreateOptions{})
	require.NoError(t, err)
}

func TestAReleaseWhoseRecordsAreInAnotherNamespaceIsUpgradedInPlace(t *testing.T) {
	k, s := start(t)
	storage := shared.Kube(t)
	s.Templates("old/app", e2e.Deployment("app", ""), settings, e2e.ConfigMap("dropped", "{}"))
	s.Templates("new/app", e2e.Deployment("app", ""), e2e.ConfigMap("app", `{upgrade: "{{ .Release.IsUpgrade }}"}`))
	s.Helm(3, "install", "app", "./old/app")
	// This is how Flux leaves a release that has a targetNamespace.
	const record = "sh.helm.release.v1.app.v1"
	copyObject(t, k, storage, "Secret", record)
	k.Delete("Secret", record)
	before := identities(t, k, "app")

	s.Resources(stack.Chart("app", "chart: ./new/app, takeOwnership: true, namespace: "+storage.Namespace))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "set `namespace` to "+k.Namespace)
	assert.Nil(t, storage.Get("Deployment", "app"))
	importing := []string{"import", stack.ReleaseType, "imported", storage.Namespace + "/app", "--yes", "--skip-preview"}
	assert.Contains(t, s.Fails(importing...), "is deployed in namespace "+k.Namespace)

	s.Resources(stack.Chart("app", "chart: ./new/app"))
	assert.Contains(t, s.Fails("preview"), "was made by another tool. Set takeOwnership")
	s.Resources(stack.Chart("app", "chart: ./new/app, takeOwnership: true"))
	assert.Contains(t, s.Up(), "are in namespace "+storage.Namespace)
	assert.Equal(t, secondRevision, stack.History(k, "app"))
	assert.Equal(t, firstRevision, stack.History(storage, "app"))
	assert.Equal(t, before, identities(t, k, "app"))
	assert.Equal(t, "true", cluster.Field(k.Get("ConfigMap", "app"), ".data.upgrade"))
	assert.Nil(t, k.Get("ConfigMap", "dropped"))

	s.Destroy("--skip-preview")
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(k, "app"), "records without objects are not the release's")

	// A backup that is restored under another name has the objects beside the records.
	copyObject(t, k, storage, "ConfigMap", "app")
	restored := uid(t, storage, "ConfigMap", "app")
	s.Resources(stack.Chart("copy", "chart: ./new/app, name: app, takeOwnership: true, namespace: "+storage.Namespace))
	s.Up("--skip-preview")
	assert.Equal(t, secondRevision, stack.History(storage, "app"))
	assert.Equal(t, restored, uid(t, storage, "ConfigMap", "app"))
}
