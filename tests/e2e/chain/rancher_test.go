package chain

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const (
	rancherNamespace = "cattle-resources-system"
	rancherMessage   = "Required CRDs are missing"
)

func rancherProgram(s *stack.Stack, charts string, operatorOptions ...string) {
	properties := func(archive string) string {
		return fmt.Sprintf("chart: %q, namespace: %s, createNamespace: true", filepath.Join(charts, archive), rancherNamespace)
	}
	s.Resources(
		stack.Chart("rancher-backup-crd", properties("rancher-backup-crd-11.0.1.tgz")),
		stack.Chart("rancher-backup", properties("rancher-backup-11.0.1.tgz"), operatorOptions...))
}

func TestRancherBackupIsPreviewedInstalledAndDestroyed(t *testing.T) {
	charts := tools.Charts(t)
	k, s, user := start(t)
	k = k.In(rancherNamespace)
	if k.OlderThan("1.34") {
		rancherProgram(s, charts, stack.DependsOn("rancher-backup-crd"))
		require.Contains(t, s.Fails("preview"), "the chart requires kubeVersion >= 1.34.0-0")
		t.Skip("the chart refuses this version of Kubernetes")
	}

	// One at a time, the CRD chart is certain to have been rendered by then.
	rancherProgram(s, charts)
	assert.Regexp(t, "(?s)"+rancherMessage+".*dependsOn", s.Fails("preview", "--parallel", "1"))

	rancherProgram(s, charts, stack.DependsOn("rancher-backup-crd"))
	assert.NotContains(t, s.Preview(), "offline")
	require.NotEmpty(t, k.Requests(user))
	assert.Empty(t, writes(k, user))

	s.Up("--skip-preview")
	assert.True(t, cluster.Is("Available")(k.Get("Deployment", "rancher-backup")))
	assert.Len(t, k.List("resourcesets.resources.cattle.io", ""), 2)
	for _, major := range []int{3, 4} {
		helm := func(args ...string) string { return s.Helm(major, append(args, "-n", rancherNamespace)...) }
		assert.Equal(t, []string{"rancher-backup", "rancher-backup-crd"}, strings.Fields(helm("list", "--short")))
		assert.Contains(t, helm("get", "manifest", "rancher-backup"), "kind: ResourceSet")
		assert.Regexp(t, `1\s.*deployed\s+rancher-backup-11.0.1\s.*Install complete`, helm("history", "rancher-backup"))
	}

	written := len(writes(k, user))
	s.Up("--expect-no-changes")
	assert.Len(t, writes(k, user), written)
	assert.Equal(t, firstRevision, stack.History(k, "rancher-backup"))

	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("Deployment", "rancher-backup"))
	assert.Nil(t, k.Get("CustomResourceDefinition", "resourcesets.resources.cattle.io"))
	assert.Empty(t, k.List("Secret", "owner=helm"))
	assert.NotNil(t, k.Get("Namespace", rancherNamespace), "as with Helm, a created namespace stays")
}

func TestRancherBackupGivesTheSameTwoResultsOffline(t *testing.T) {
	charts := tools.Charts(t)
	k, s := shared.New(t)
	for situation, kubeconfig := range map[string]string{"no kubeconfig": "", "unreachable": k.KubeconfigAt(deadServer(t))} {
		s.Kubeconfig(kubeconfig)
		rancherProgram(s, charts)
		assert.Regexp(t, "(?s)"+rancherMessage+".*dependsOn", s.Fails("preview"), situation)

		rancherProgram(s, charts, stack.DependsOn("rancher-backup-crd"))
		report := s.Report("preview")
		said := report.Said("rancher-backup-crd") + report.Said("rancher-backup")
		assert.Equal(t, 1, strings.Count(said, "previewing offline"), "%s:\n%s", situation, report.Output)
		assert.Equal(t, []string{"create"}, report.Steps("rancher-backup"), situation)
	}
}

// deadServer returns an address that hangs up on every connection.
func deadServer(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			_ = connection.Close()
		}
	}()
	return "https://" + listener.Addr().String()
}
