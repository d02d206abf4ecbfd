package sources

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func installPlugin(t *testing.T, s *stack.Stack, scheme, form string) *chartserver.Plugin {
	t.Helper()
	plugins := filepath.Join(s.Dir, "plugins")
	s.Env("HELM_PLUGINS", plugins)
	return chartserver.NewPlugin(t, plugins, scheme, form)
}

func TestDownloaderPluginsAreCalledAsHelmCallsThem(t *testing.T) {
	k, s := start(t)
	s.Env("HELM_NAMESPACE", "any")
	login := []string{
		"--username", "ci", "--password", "hunter-two",
		"--cert-file", s.Write("cert.pem", "a cert"), "--key-file", s.Write("key.pem", "a key"), "--ca-file", s.Write("ca.pem", "a CA"),
	}
	plugins := map[string]*chartserver.Plugin{}
	byHelm := map[string][]map[string][]chartserver.Call{}
	// Helm 3 finds no plugin at all beside one in the new form, so that one is installed last.
	for _, c := range []struct {
		scheme, form string
		helms        []int
	}{{"s3", chartserver.LegacyPlugin, []int{3, 4}}, {"gs", chartserver.GetterPlugin, []int{4}}} {
		content := chartserver.NewRepository(t, chartserver.Options{})
		content.Publish(chart(c.scheme, "1.0.0"))
		content.Publish(chart("sub", "2.0.0"))
		plugin := installPlugin(t, s, c.scheme, c.form)
		plugins[c.scheme] = plugin
		for _, major := range c.helms {
			s.Helm(major, append([]string{"repo", "add", "--force-update", c.scheme, plugin.Serve("bucket/charts", content)}, login...)...)
			s.Helm(major, "pull", c.scheme+"/"+c.scheme, "--destination", t.TempDir())
			byHelm[c.scheme] = append(byHelm[c.scheme], plugin.Calls())
		}
	}
	chartserver.Chart{Name: "parent", Version: "1.0.0", Metadata: "dependencies: [{name: sub, version: 2.x, repository: 's3://bucket/charts'}]"}.Write(t, s.Dir)
	s.Resources(stack.Chart("s3", "chart: s3/s3, version: 1.0.0"),
		stack.Chart("gs", "chart: gs, version: 1.0.0, repositoryOpts: {repo: 'gs://bucket/charts'}"),
		stack.Chart("parent", "chart: ./parent, dependencyUpdate: true"))

	s.Up("--skip-preview")
	for name, installed := range map[string]string{"s3": "s3-1.0.0", "gs": "gs-1.0.0", "parent": "sub-2.0.0"} {
		assert.Equal(t, installed, data(k, name, "chart"))
	}
	for scheme, plugin := range plugins {
		calls := plugin.Calls()
		for _, helms := range byHelm[scheme] {
			for _, file := range []string{"index.yaml", scheme + "-1.0.0.tgz"} {
				require.Len(t, calls[file], 1, file)
				want, got := helms[file][0], calls[file][0]
				assert.Equal(t, want.Arguments, got.Arguments)
				assert.NotEmpty(t, got.Variables["HELM_BIN"])
				delete(want.Variables, "HELM_BIN")
				assert.Subset(t, got.Variables, want.Variables)
			}
		}
	}
}

func TestCtrlCEndsADownloaderPluginWithItsChildren(t *testing.T) {
	_, s := start(t)
	pipe := filepath.Join(s.Dir, "pipe")
	require.NoError(t, exec.Command("mkfifo", pipe).Run())
	installPlugin(t, s, "s3", chartserver.LegacyPlugin).Script(fmt.Sprintf("sleep 3600 > %q & wait", pipe))
	s.Resources(stack.Chart("app", "chart: s3://bucket/app-1.0.0.tgz"))
	preview := s.Start("preview")
	opened := make(chan *os.File, 1)
	go func() {
		fromChild, _ := os.Open(pipe)
		opened <- fromChild
	}()
	require.Eventually(t, func() bool { return len(opened) > 0 || preview.Command.Exited() }, 5*time.Minute, 10*time.Millisecond)
	require.NotEmpty(t, opened, preview.Output())
	fromChild := <-opened
	defer fromChild.Close()

	preview.Interrupt()
	preview.Fails()
	require.NoError(t, fromChild.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err := io.ReadAll(fromChild)
	assert.NoError(t, err, "the pipe closes only with the plugin's child")
}
