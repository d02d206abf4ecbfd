package bounds

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// endless says that it has begun by a lookup, which the audit log shows.
const endless = `{{ if .Values.endless }}{{ $_ := lookup "v1" "ConfigMap" .Release.Namespace .Values.endless }}
{{ range until 1000000 }}{{ range until 1000000 }}{{ end }}{{ end }}{{ end }}`

// running returns the processes that have not ended. One that only waits to be reaped has no command line.
func running(processes []*os.Process) []*os.Process {
	return slices.DeleteFunc(slices.Clone(processes), func(p *os.Process) bool {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.Pid))
		return len(line) == 0
	})
}

func TestAnEndlessTemplateEndsWithTheRunOrItsTime(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	s.Templates("app", settings, endless)
	spinning := func(mark string) *stack.Running {
		s.Resources(stack.Chart("app", "chart: ./app, timeout: 3600, values: {endless: {fn::secret: "+mark+"}}"))
		run := s.Start("up", "--skip-preview")
		k.Eventually("the template to begin", func() bool {
			return slices.ContainsFunc(k.Requests(user), func(r cluster.Request) bool { return r.Object.Name == mark })
		})
		return run
	}

	run := spinning("first-mark")
	run.Interrupt()
	assert.Contains(t, run.Fails(), "interrupted")

	// A value that isn't secret also has the chart searched for Secrets first, which must give up by itself.
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3600, values: {endless: deadline}", "customTimeouts: {create: 2s}"))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "customTimeouts of 2s ran out")

	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1, values: {endless: timeout, password: {fn::secret: hunter-two}}"))
	assert.Contains(t, s.Fails("preview"), "the templates did not finish in 10s")

	run = spinning("killed")
	plugins, err := run.Command.Plugins("pulumi-resource-helmchain")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(running(plugins)), 2, "the plugin and its worker")
	run.KillCLI()
	k.Eventually("the plugin and its worker to end", func() bool { return len(running(plugins)) == 0 })

	s.Must("cancel")
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1"))
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(k, "app"))
}

func TestAHungPostRendererEndsAtTheTimeoutWithItsChildren(t *testing.T) {
	k, s := shared.New(t)
	s.SignIn(k)
	s.Templates("app", settings)
	s.Write("filter.sh", "tail -f /dev/null\ncat\n")
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 1, postRenderer: {command: sh, args: [filter.sh]}"))
	run := s.Start("up", "--skip-preview")
	var children []*os.Process
	k.Eventually("the script to hang", func() bool {
		children, _ = run.Command.Plugins("tail")
		return len(running(children)) > 0
	})
	assert.Contains(t, run.Fails(), "post-renderer sh did not finish in 10s")
	assert.Empty(t, running(children))

	s.Write("filter.sh", "cat\n")
	s.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(k, "app"))
}

func TestRunawayTemplatesFailThePreviewWithAShortError(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	const nested = `{{ define "a" }}{{ if . }}{{ include "a" (sub . 1) }}{{ end }}{{ end }}{{ include "a" %d }}`
	s.Resources(stack.Chart("app", `chart: ./app, values: {again: "{{ tpl .Values.again . }}"}`))
	for template, message := range map[string]string{
		`{{ tpl .Values.again . }}`:                             "need more than the limit of 512 MiB of memory",
		`{{ range until 40 }}{{ repeat 1000000 "x" }}{{ end }}`: "wrote more than the limit of 32 MiB",
		fmt.Sprintf(nested, 2000):                               "nested reference name: a",
		`{{ fail (repeat 100000 "no ") }}`:                      "bytes left out",
	} {
		s.Templates("app", settings, template)
		output := s.Fails("preview")
		require.Less(t, len(output), 10_000, message)
		assert.Contains(t, output, message)
	}
	s.Templates("app", settings, fmt.Sprintf(nested, 900))
	s.Preview()
}
