package engines_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// reporting returns a kubeconfig through which the cluster says that it is some release of 1.34.
func reporting(t *testing.T, k *cluster.Kube, gitVersion string) string {
	t.Helper()
	target, err := url.Parse(k.URL)
	require.NoError(t, err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(k.Config))
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", &httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }})
	mux.HandleFunc("/version", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(version.Info{Major: "1", Minor: "34", GitVersion: gitVersion})
	})
	server := httptest.NewUnstartedServer(mux)
	server.TLS = k.ServerTLS()
	server.StartTLS()
	t.Cleanup(server.Close)
	return stack.InNamespace(k.KubeconfigAt(server.URL), k.Namespace)
}

func TestAVendorsVersionGetsHelmsVerdictOfflineAndInTheUpdate(t *testing.T) {
	k, s := shared.New(t)
	const eks = "v1.34.3-eks-1a2b3c4"
	s.Kubeconfig(reporting(t, k, eks))
	chart := func(wanted string) string {
		return s.Chart("app", map[string]string{
			"Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: app, version: 1.0.0, kubeVersion: %q}", wanted),
			// The name shows in a preview what the template saw.
			"templates/all.yaml": e2e.ConfigMap(`"{{ .Release.Name }}-{{ .Capabilities.KubeVersion }}-{{ semverCompare ">=1.25.0" .Capabilities.KubeVersion.Version }}"`, "{}"),
		})
	}
	s.Resources(stack.Provider("eks", "previewMode: offline, kubeVersion: "+eks),
		stack.Chart("three", "chart: ./app", stack.Using("eks")), stack.Chart("four", "chart: ./app, helmVersion: 4", stack.Using("eks")))

	folder := chart(">=1.25.0")
	for _, major := range []int{3, 4} {
		assert.Contains(t, s.StartHelm(major, "install", "refused", folder).Fails(), "incompatible with Kubernetes "+eks)
	}
	const refusal = "the chart requires kubeVersion >=1.25.0, and the cluster runs " + eks + ". Helm refuses this too"
	assert.Contains(t, s.Fails("preview"), refusal)
	assert.Contains(t, s.Fails("up", "--skip-preview"), refusal)

	chart(">=1.25.0-0")
	s.Helm(3, "install", "helm3", folder)
	s.Helm(4, "install", "helm4", folder)
	const seen = "-" + eks + "-false"
	previewed := s.Preview()
	s.Up("--skip-preview")
	for _, name := range []string{"three", "four"} {
		assert.Contains(t, previewed, name+seen)
	}
	for _, name := range []string{"helm3", "helm4", "three", "four"} {
		assert.NotNil(t, k.Get("ConfigMap", name+seen), name)
	}
}
