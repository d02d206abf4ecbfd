package model_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const crdAPI = "apiextensions.k8s.io/v1"

// resource finds a client in the way that Helm's lookup function does.
func resource(t *testing.T, l *model.Lookups, apiVersion, kind, namespace string) dynamic.ResourceInterface {
	t.Helper()
	client, namespaced, err := l.GetClientFor(apiVersion, kind)
	require.NoError(t, err)
	if namespaced && namespace != "" {
		return client.Namespace(namespace)
	}
	return client
}

func get(t *testing.T, l *model.Lookups, apiVersion, kind, namespace, name string) (*unstructured.Unstructured, error) {
	return resource(t, l, apiVersion, kind, namespace).Get(t.Context(), name, metav1.GetOptions{})
}

func list(t *testing.T, l *model.Lookups, apiVersion, kind, namespace string) (names []string) {
	t.Helper()
	found, err := resource(t, l, apiVersion, kind, namespace).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, item := range found.Items {
		names = append(names, item.GetName())
	}
	return names
}

// live is a cluster that shows one ConfigMap, and forbids everything else.
func live(t *testing.T, dependencies ...model.Dependency) *model.Model {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/namespaces/ns/configmaps" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "old", "namespace": "ns"}}]}`)
	}))
	t.Cleanup(server.Close)
	cluster := &kube.Client{Dynamic: dynamic.NewForConfigOrDie(&rest.Config{Host: server.URL})}
	return model.New(model.Live(cluster, offline(t, "").Catalog), dependencies)
}

func TestLookupShowsAPendingCRDAsEstablishedWithNoInstances(t *testing.T) {
	t.Parallel()
	for _, d := range []model.Dependency{chart(t, widgets("v1")), model.FromCRDs("crds/", parse(t, widgets("v1")))} {
		m := live(t, d)
		lookups := m.Lookups(t.Context(), false)
		crd, err := get(t, lookups, crdAPI, object.CRD.Kind, "", "widgets.example.com")
		require.NoError(t, err)
		assert.Equal(t, "True", object.Condition(crd.Object, "Established")["status"])
		assert.Equal(t, []any{"v1"}, object.Field[[]any](crd.Object, "status", "storedVersions"))
		assert.Empty(t, list(t, lookups, "example.com/v1", "Widget", ""))
		assert.Empty(t, lookups.Unanswered())

		// A template may change what it is given.
		crd.SetName("changed")
		definition, err := m.Definition(t.Context(), widget)
		require.NoError(t, err)
		assert.Equal(t, "widgets.example.com", definition.GetName())
	}
}

func TestLookupOfACRDWithoutABodyIsUnanswered(t *testing.T) {
	t.Parallel()
	d := chart(t, widgets("v1"))
	d.Objects = nil
	lookups := offline(t, "", d).Lookups(t.Context(), false)
	_, err := get(t, lookups, crdAPI, object.CRD.Kind, "", "widgets.example.com")
	assert.True(t, apierrors.IsNotFound(err), err)
	assert.Equal(t, []string{"CustomResourceDefinition widgets.example.com"}, lookups.Unanswered())
}

func TestLookupListsPendingObjectsBesideLiveOnes(t *testing.T) {
	t.Parallel()
	d := chart(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: new, namespace: ns}}", "{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: other}}")
	assert.Equal(t, []string{"new", "old"}, list(t, live(t, d).Lookups(t.Context(), false), "v1", "ConfigMap", "ns"))
	d.Pending = false
	assert.Equal(t, []string{"old"}, list(t, live(t, d).Lookups(t.Context(), false), "v1", "ConfigMap", "ns"))
}

func TestLookedUpSecretIsEncodedAndThenMasked(t *testing.T) {
	t.Parallel()
	secrets := &redact.Set{}
	d := chart(t, "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: ns}, stringData: {password: hunter2}}")
	secret, err := get(t, offline(t, "", d).Lookups(log.To(t.Context(), nil, secrets), false), "v1", "Secret", "ns", "db")
	require.NoError(t, err)
	assert.Equal(t, "aHVudGVyMg==", object.Field[string](secret.Object, "data", "password"))
	assert.Equal(t, redact.Mask, secrets.CleanValue("hunter2"))
}

func TestOfflineLookupSeesANewCluster(t *testing.T) {
	t.Parallel()
	lookups := offline(t, "").Lookups(t.Context(), false)
	assert.Contains(t, list(t, lookups, "rbac.authorization.k8s.io/v1", "ClusterRole", ""), "cluster-admin")
	_, err := get(t, lookups, "v1", "Namespace", "", "kube-system")
	require.NoError(t, err)
	_, err = get(t, lookups, "v1", "Namespace", "", "shop")
	assert.True(t, apierrors.IsNotFound(err), err)
	assert.Equal(t, []string{"Namespace kube-system", "Namespace shop", "the ClusterRole list"}, lookups.Unanswered())
}

func TestForbiddenLookupFailsUnlessLenient(t *testing.T) {
	t.Parallel()
	m := live(t)
	_, err := get(t, m.Lookups(t.Context(), false), "v1", "Secret", "ns", "db")
	assert.True(t, apierrors.IsForbidden(err), err)
	assert.ErrorContains(t, err, "looking up Secret ns/db")

	lenient := m.Lookups(t.Context(), true)
	_, err = get(t, lenient, "v1", "Secret", "ns", "db")
	assert.True(t, apierrors.IsNotFound(err), err)
	assert.Equal(t, []string{"Secret ns/db"}, lenient.Unanswered())
}
