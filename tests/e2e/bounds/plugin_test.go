package bounds

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// logInBy gives a stack a credential plugin that runs a script before it answers. Each login adds a line to the file $LOGINS.
func logInBy(t *testing.T, s *stack.Stack, kubeconfig, script string) (logins func() int) {
	t.Helper()
	config, err := clientcmd.Load([]byte(kubeconfig))
	require.NoError(t, err)
	credential := fmt.Sprintf(`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": %q}}`, config.AuthInfos["test"].Token)
	plugin := s.Write("browser-login", fmt.Sprintf("#!/bin/sh\n%s\necho >> \"$LOGINS\"\necho '%s'\n", script, credential))
	require.NoError(t, os.Chmod(plugin, 0o700))
	count := s.Write("logins", "")
	config.AuthInfos["test"] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command: plugin, Env: []clientcmdapi.ExecEnvVar{{Name: "LOGINS", Value: count}},
	}}
	text, err := clientcmd.Write(*config)
	require.NoError(t, err)
	s.Kubeconfig(string(text))
	return func() int {
		lines, err := os.ReadFile(count)
		require.NoError(t, err)
		return len(lines)
	}
}

func TestASlowLoginIsUsedAndRepeatedOnlyWhenItsTokenExpires(t *testing.T) {
	k, s, proxy := behindProxy(t)
	kubeconfig := stack.InNamespace(proxy.Kubeconfig, k.Namespace)
	logInBy(t, s, kubeconfig, "exit 3")
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "credential plugin", "browser-login failed", "exit code 3")
	assert.NotContains(t, output, "unreachable")

	// Without a network the plugin fails too. This address takes a connection, and never answers.
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	logInBy(t, s, regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(kubeconfig, silent.Addr().String()), "exit 3")
	assert.Contains(t, s.Preview(), "previewing offline, since the cluster is unreachable")

	// The first login takes longer than a cluster has to give its version.
	logins := logInBy(t, s, kubeconfig, `[ -s "$LOGINS" ] || sleep 6`)
	var expired atomic.Bool
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if r.Write > 0 && strings.HasSuffix(r.Path, "/configmaps") && !expired.Swap(true) {
			return faultproxy.Unauthorized
		}
		return faultproxy.None
	})
	e2e.AssertLine(t, s.Up("--skip-preview"), "waiting", "browser-login to log in")
	assert.Equal(t, firstRevision, stack.History(k, "app"))
	assert.Equal(t, 2, logins())
}
