package kube

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func connect(t *testing.T, address string) (*Client, error) {
	t.Helper()
	target, err := Load(Settings{Kubeconfig: edited(server, address)})
	require.NoError(t, err)
	return Connect(t.Context(), target)
}

func TestOnlyASilentClusterIsUnreachable(t *testing.T) {
	t.Parallel()
	rejecting := httptest.NewServer(answer(http.StatusUnauthorized, ""))
	defer rejecting.Close()
	_, err := connect(t, rejecting.URL)
	assert.ErrorContains(t, err, "rejected the kubeconfig's credentials")
	assert.NotErrorIs(t, err, ErrUnreachable)

	untrusted := httptest.NewUnstartedServer(answer(http.StatusOK, "{}"))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	_, err = connect(t, untrusted.URL)
	assert.ErrorContains(t, err, "certificate")
	assert.NotErrorIs(t, err, ErrUnreachable)

	// The near end of a connection holds a port on which nothing can listen.
	held, err := net.Dial("tcp", rejecting.Listener.Addr().String())
	require.NoError(t, err)
	defer held.Close()
	_, err = connect(t, "http://"+held.LocalAddr().String())
	assert.ErrorIs(t, err, ErrUnreachable)
}

func TestDiscoverySurvivesAnAPIServiceThatIsDown(t *testing.T) {
	t.Parallel()
	const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
	mux := http.NewServeMux()
	mux.Handle("/version", answer(http.StatusOK, `{"gitVersion": "v1.34.2"}`))
	mux.Handle("/api", answer(http.StatusOK, `{"items": []}`, "Content-Type", aggregated))
	mux.Handle("/apis", answer(http.StatusOK, `{"items": [
		{"metadata": {"name": "metrics.k8s.io"}, "versions": [{"version": "v1", "freshness": "Stale"}]},
		{"metadata": {"name": "example.com"}, "versions": [
			{"version": "v1beta1", "resources": [{"resource": "widgets", "responseKind": {"kind": "Widget"}, "scope": "Namespaced"}]},
			{"version": "v1", "resources": [{"resource": "widgets", "responseKind": {"kind": "Widget"}, "scope": "Namespaced"}]}]}]}`, "Content-Type", aggregated))
	cluster := httptest.NewServer(mux)
	defer cluster.Close()
	client, err := connect(t, cluster.URL)
	require.NoError(t, err)
	assert.Equal(t, "v1.34.2", client.Version.GitVersion)

	for asked, want := range map[string]string{"v1beta1": "v1beta1", "v9": "v1"} {
		api, err := client.API(t.Context(), ParseAPI("example.com/"+asked+"/Widget"))
		require.NoError(t, err)
		assert.Equal(t, schema.GroupVersionResource{Group: "example.com", Version: want, Resource: "widgets"}, api.GVR())
	}
	_, err = client.API(t.Context(), ParseAPI("example.com/v1/Gadget"))
	assert.ErrorIs(t, err, ErrNotServed)
	// Its objects may well exist, so they must not pass for absent.
	_, err = client.API(t.Context(), ParseAPI("metrics.k8s.io/v1/PodMetrics"))
	assert.EqualError(t, err, "the APIService for metrics.k8s.io is not available")
}

func TestAClientReadsAndCannotWrite(t *testing.T) {
	t.Parallel()
	cluster := httptest.NewServer(answer(http.StatusNotFound, ""))
	defer cluster.Close()
	target, err := Load(Settings{Kubeconfig: edited(server, cluster.URL)})
	require.NoError(t, err)
	client, err := newClient(target)
	require.NoError(t, err)
	configMaps := client.Dynamic.Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"})
	_, err = configMaps.Get(t.Context(), "a", metav1.GetOptions{})
	assert.True(t, apierrors.IsNotFound(err), "the read should arrive: %v", err)
	assert.ErrorIs(t, configMaps.Delete(t.Context(), "a", metav1.DeleteOptions{}), ErrReadOnly)
}

func TestAnOlderClustersAPIServiceThatIsDownIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	mux := http.NewServeMux()
	mux.Handle("/version", answer(http.StatusOK, `{"gitVersion": "v1.29.4"}`))
	mux.Handle("/api", answer(http.StatusOK, `{"versions": []}`, "Content-Type", "application/json"))
	mux.Handle("/apis", answer(http.StatusOK,
		`{"groups": [{"name": "metrics.k8s.io", "versions": [{"groupVersion": "metrics.k8s.io/v1", "version": "v1"}]}]}`, "Content-Type", "application/json"))
	mux.HandleFunc("/apis/metrics.k8s.io/v1", func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	cluster := httptest.NewServer(mux)
	defer cluster.Close()
	client, err := connect(t, cluster.URL)
	require.NoError(t, err)
	catalog, err := client.Catalog(t.Context())
	require.NoError(t, err)
	assert.True(t, catalog.Down["metrics.k8s.io"])
	assert.EqualValues(t, 2, asked.Load(), "once in each of client-go's two passes")
}
