package bounds

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// silentFrom makes a proxy answer nothing once it has seen a request that matches.
func silentFrom(t *testing.T, proxy *faultproxy.Proxy, matches func(faultproxy.Request) bool) {
	var silent atomic.Bool
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if !silent.Load() && !matches(r) {
			return faultproxy.None
		}
		silent.Store(true)
		<-t.Context().Done()
		return faultproxy.DropBefore
	})
}

// behindProxy gives a test a Chart whose cluster it can silence. Each silence lasts 90 s, so each has a test of its own.
func behindProxy(t *testing.T) (*cluster.Kube, *stack.Stack, *faultproxy.Proxy) {
	t.Helper()
	k, s := shared.New(t)
	proxy := faultproxy.New(t, k.Cluster)
	s.Kubeconfig(stack.InNamespace(proxy.Kubeconfig, k.Namespace))
	s.Templates("app", settings)
	s.Resources(stack.Provider("lenient", "deleteUnreachable: true"), stack.Chart("app", "chart: ./app", stack.Using("lenient")))
	return k, s, proxy
}

func TestAPreviewGivesUpOnAClusterThatGoesSilent(t *testing.T) {
	_, s, proxy := behindProxy(t)
	silentFrom(t, proxy, func(r faultproxy.Request) bool { return r.Path != "/version" })
	assert.Regexp(t, "previewing offline, since the cluster is unreachable.*stopped answering for 90s", s.Preview())

	proxy.Reset()
	assert.NotContains(t, s.Up(), "offline")
}

func TestADestroyGivesUpOnAClusterThatGoesSilent(t *testing.T) {
	k, s, proxy := behindProxy(t)
	s.Up("--skip-preview")
	silentFrom(t, proxy, func(r faultproxy.Request) bool { return strings.Contains(r.Path, "/secrets") })
	assert.Contains(t, s.Fails("destroy", "--skip-preview"), "the cluster has stopped answering")
	assert.NotNil(t, s.Saved().Find(stack.ReleaseType, "app"), "a cluster that was just there is not gone for good")

	proxy.Reset()
	s.Destroy("--skip-preview")
	assert.Empty(t, stack.History(k, "app"))
}

// withoutAggregatedDiscovery returns a kubeconfig through which the cluster lists its APIs group by group, as Kubernetes 1.29
// does for a client that asks for v2, and counts the requests for one path.
func withoutAggregatedDiscovery(t *testing.T, k *cluster.Kube, path string) (kubeconfig string, requests *atomic.Int32) {
	t.Helper()
	target, err := url.Parse(k.URL)
	require.NoError(t, err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(k.Config))
	require.NoError(t, err)
	requests = &atomic.Int32{}
	server := httptest.NewUnstartedServer(&httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		if strings.Contains(r.In.Header.Get("Accept"), "apidiscovery") {
			r.Out.Header.Set("Accept", "application/json")
		}
		if r.In.URL.Path == path {
			requests.Add(1)
		}
	}})
	server.TLS = k.ServerTLS()
	server.StartTLS()
	t.Cleanup(server.Close)
	return stack.InNamespace(k.KubeconfigAt(server.URL), k.Namespace), requests
}

func TestAnAPIServiceThatIsDownHoldsUpNoPreview(t *testing.T) {
	k, s := shared.New(t)
	const group = "down.example.com"
	k.Apply(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.` + group + `}, spec: {group: ` + group + `,
  version: v1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true, service: {name: absent, namespace: ` + k.Namespace + `}}}`)
	defer k.Delete("APIService", "v1."+group)
	k.Eventually("the group to be unavailable", func() bool {
		var code int
		k.Client.Discovery().RESTClient().Get().AbsPath("/apis", group, "v1").Do(t.Context()).StatusCode(&code)
		return code == http.StatusServiceUnavailable
	})
	legacy, requests := withoutAggregatedDiscovery(t, k, "/apis/"+group+"/v1")
	s.Resources(stack.Chart("app", "chart: ./app"))

	s.Templates("app", settings)
	s.Kubeconfig(legacy)
	assert.NotContains(t, s.Preview(), "offline")
	assert.EqualValues(t, 2, requests.Load(), "once in each of client-go's passes")

	s.Templates("app", "{apiVersion: "+group+"/v1, kind: Gauge, metadata: {name: a}}")
	for _, kubeconfig := range []string{legacy, stack.InNamespace(k.Kubeconfig(), k.Namespace)} {
		s.Kubeconfig(kubeconfig)
		assert.Contains(t, s.Preview(), "Gauge objects, since their APIService is not available", "its kinds don't pass for absent")
	}
}
