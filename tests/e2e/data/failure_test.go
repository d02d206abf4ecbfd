package data

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestARenameIsRefusedWithoutATemporaryFolder(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"))
	s.Resources(stack.Chart("old", "chart: ./app"))
	s.Must(up...)
	survive := pin(t, k, claim+"/old-data")

	s.Env("TMPDIR", filepath.Join(s.Dir, "absent"))
	s.Resources(stack.Provider("second", ""), stack.Chart("new", "chart: ./app", stack.Using("second")))
	output := s.Fails("up")
	assert.Contains(t, output, "since the temporary folder can't be written")
	assert.Equal(t, []string{permission(k, claim, "old-data")}, allowed(output))
	survive()
}

func TestAPreviewNamesALossThoughTheCredentialPluginIsSlow(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	s.Templates("app", e2e.Claim(own+"data"), e2e.ConfigMap(own+"settings", "{}"))
	stays := stack.Chart("stays", "chart: ./app")
	s.Resources(stays, stack.Chart("old", "chart: ./app"))
	s.Must(up...)

	account, _ := k.Account("cluster-admin", true)
	config, err := clientcmd.Load([]byte(stack.InNamespace(account, k.Namespace)))
	require.NoError(t, err)
	credential := fmt.Sprintf(`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": %q}}`, config.AuthInfos["test"].Token)
	config.AuthInfos["test"] = &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode,
		Command: "/bin/sh", Args: []string{"-c", `sleep 6 2>&-; cat "$0"`, s.Write("credential.json", credential)},
	}}
	slow, err := clientcmd.Write(*config)
	require.NoError(t, err)
	s.Kubeconfig(string(slow))

	s.Resources(stays)
	output := s.Preview()
	assert.Equal(t, []string{named(k, claim, "old-data")}, losses(output))
	e2e.AssertLine(t, output, "not checked: whether data goes with", named(k, "ConfigMap", "old-settings"))
	assert.Contains(t, s.Summary(), "will be refused")
	s.Program("")
	e2e.AssertLine(t, s.Preview(), "not checked: what data is deleted", "could not be read in the few seconds")
	assert.Contains(t, s.Summary(), "not checked: what data is deleted")
}

func TestAPreviewSaysThatItCouldNotReadTheStack(t *testing.T) {
	k, s := start(t)
	s.WantReport()
	s.Templates("app", e2e.Claim(own+"data"))
	s.Resources(stack.Chart("old", "chart: ./app"), stack.Chart("stays", "chart: ./app"))
	s.Must(up...)
	survive := pin(t, k, claim+"/old-data")

	// The engine has the state by the time that the program waits for this pipe, and the provider asks for it later.
	pipe := filepath.Join(s.Dir, "pipe")
	s.StartProgram("mkfifo", pipe).Succeeds()
	s.Resources(stack.Chart("stays", "chart: ./app, createNamespace: false, timeout: 300, values: {unused: {fn::readFile: ./pipe}}"))
	run := s.Start("preview")
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	require.NoError(t, err)
	state := s.Saved().Text
	require.NoError(t, os.WriteFile(s.StateFile(), []byte("{"), 0o600))
	require.NoError(t, writer.Close())
	const unchecked = "not checked: whether a Chart has left the program"
	assert.Contains(t, run.Succeeds(), unchecked)
	assert.Contains(t, s.Summary(), unchecked)

	require.NoError(t, os.WriteFile(s.StateFile(), []byte(state), 0o600))
	s.Resources(stack.Chart("stays", "chart: ./app"))
	s.Fails(up...)
	survive()
}
