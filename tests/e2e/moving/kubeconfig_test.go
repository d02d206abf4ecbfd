package moving

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/encoded"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestKubeconfigsAreReadHoweverTheyAreGivenOrSaved(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", settings)
	plain := kubeconfig(k)
	asJSON, err := yaml.YAMLToJSON([]byte(plain))
	require.NoError(t, err)
	elsewhere := shared.Kube(t)
	contexts := fmt.Sprintf("{kind: Config, apiVersion: v1, contexts: [{name: other, context: {cluster: test, user: test, namespace: %s}}]}", elsewhere.Namespace)
	s.Env("KUBECONFIG", s.Write("contexts", contexts)+string(os.PathListSeparator)+s.Write("clusters", plain))

	saved := map[string]string{
		"bom":       "\uFEFF" + plain,
		"utf16":     string(encoded.UTF16(binary.LittleEndian, "\uFEFF"+strings.ReplaceAll(plain, "\n", "\r\n"))),
		"json":      string(asJSON),
		"documents": "---\n# Written by a script\n" + plain + "---\n",
	}
	program := []string{
		stack.Chart("ambient", "chart: ./app"),
		stack.Chart("contents", fmt.Sprintf("chart: ./app, kubeconfig: %q", plain)),
		stack.Provider("other", "context: other"), stack.Chart("in-context", "chart: ./app", stack.Using("other")),
	}
	for name, content := range saved {
		program = append(program, stack.Chart(name, fmt.Sprintf("chart: ./app, kubeconfig: %q", s.Write(name+".config", content))))
	}
	s.Resources(program...)

	s.Up("--skip-preview")
	assert.Len(t, k.List("Secret", "owner=helm,status=deployed"), len(saved)+2)
	assert.Equal(t, firstRevision, stack.History(elsewhere, "in-context"))
	assert.NotContains(t, s.Saved().Text, "certificate-authority-data")
}

func TestNewCredentialsCAProxyOrAddressReplaceNothing(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("app", settings)
	program := func(config string) {
		property := fmt.Sprintf("kubeconfig: %q", stack.InNamespace(config, k.Namespace))
		s.Resources(stack.Provider("cluster", property), stack.Chart("provided", "chart: ./app", stack.Using("cluster")),
			stack.Chart("own", "chart: ./app, "+property))
	}
	unreplaced := func() {
		t.Helper()
		report := s.Report("up")
		assert.NotContains(t, report.Output, "replace")
		assert.Equal(t, firstRevision, stack.History(k, "provided"))
		assert.Equal(t, firstRevision, stack.History(k, "own"))
	}
	oldConfig, oldUser := k.Account("cluster-admin", true)
	program(oldConfig)
	s.Up("--skip-preview")
	before := uid(t, k, "ConfigMap", "provided")

	program(faultproxy.New(t, k.Cluster).Kubeconfig)
	unreplaced()

	newConfig, newUser := k.Account("cluster-admin", true)
	parsed, err := clientcmd.Load([]byte(newConfig))
	require.NoError(t, err)
	s.Write("credential.json", fmt.Sprintf(`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": %q}}`,
		parsed.AuthInfos["test"].Token))
	bundle := s.Write("bundle.pem", string(chartserver.NewRepository(t, chartserver.Options{TLS: true}).CA)+string(k.Config.CAData))
	proxy, connections := e2e.Tunnel(t, strings.TrimPrefix(k.URL, "https://"))
	program(fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test, contexts: [{name: test, context: {cluster: test, user: test}}],
clusters: [{name: test, cluster: {server: %q, proxy-url: %q, certificate-authority: %q}}],
users: [{name: test, user: {exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: cat, args: [credential.json]}}}]}`,
		k.URL, proxy, bundle))
	unreplaced()
	assert.Equal(t, before, uid(t, k, "ConfigMap", "provided"))

	// A destroy takes its credentials from the state, so the new ones must have got there.
	oldRequests, newRequests := len(k.Requests(oldUser)), len(k.Requests(newUser))
	connections.Store(0)
	s.Destroy("--skip-preview")
	assert.Empty(t, k.List("Secret", "owner=helm"))
	assert.Len(t, k.Requests(oldUser), oldRequests)
	assert.Greater(t, len(k.Requests(newUser)), newRequests)
	assert.Positive(t, connections.Load())
}
