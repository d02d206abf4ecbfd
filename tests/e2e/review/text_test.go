package review_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const (
	block = "<{% block x %}>"
	// clear would clear the screen and set the window's title.
	clear = "\x1b[2J\x1b]0;title\a"
)

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// logging gives the pod of a scripted Job a log.
func logging(job, log string) string {
	return strings.Replace(job, "{"+cluster.PodAnnotation, fmt.Sprintf("{%s: %s, %s", cluster.LogAnnotation, quoted(log), cluster.PodAnnotation), 1)
}

func assertInert(t *testing.T, output string) {
	t.Helper()
	for _, active := range []string{"\x1b[2J", "\x1b]", "\a", "panic"} {
		assert.NotContains(t, output, active)
	}
}

func TestUsersTextNeitherCrashesTheCLINorSteersTheTerminal(t *testing.T) {
	k, s := start(t)
	s.Chart("app", map[string]string{
		"templates/all.yaml":  e2e.ConfigMap("page", "{page: {{ toJson .Values.page }}, line: {{ toJson .Values.line }} }") + `{{ if .Values.fail }}{{ fail .Values.page }}{{ end }}`,
		"templates/NOTES.txt": "{{ .Values.page }}",
	})
	program := func(word, more string) string {
		page := word + " " + block + "\n" + clear + word + "\n"
		s.Resources(
			stack.Chart("app", fmt.Sprintf("chart: ./app, values: {page: %s, line: %s, %s: 1, %s}", quoted(page), quoted(word+block), quoted(block), more)),
			"outputs: {notes: '${app.notes}'}")
		return page
	}
	page := program("one", "")
	assertInert(t, s.Up("--diff", "--color", "always"))
	assert.Equal(t, page, cluster.Field(k.Get("ConfigMap", "page"), ".data.page"))
	assert.Equal(t, page+"\n", s.Stdout("stack", "output", "notes", "--show-secrets"))
	s.Unchanged()

	program("two", "")
	for _, mode := range []string{"--diff", "--json", "--non-interactive"} {
		assertInert(t, s.Preview(mode, "--color", "always"))
	}
	shown := s.Preview("--color", "never")
	e2e.AssertLine(t, shown, "+ two "+block)
	e2e.AssertLine(t, shown, `+ \x1b[2J\x1b]0;title\atwo`)
	e2e.AssertLine(t, shown, `data.line: "one`+block+`" => "two`+block+`"`)
	assertInert(t, s.Up("--diff", "--skip-preview", "--color", "always"))

	program("three", "fail: true")
	assertInert(t, s.Fails("preview", "--diff", "--color", "always"))
	assert.Contains(t, s.Fails("preview"), "three "+block)
}

func TestAFailedHooksLogStaysText(t *testing.T) {
	_, s := start(t)
	s.Templates("app", logging(e2e.Job("check", "{helm.sh/hook: post-install}", "fail"), block+clear))
	s.Resources(stack.Chart("app", "chart: ./app"))
	assertInert(t, s.Fails("up", "--skip-preview", "--color", "always"))
	// The state has the error now, and the CLI prints that too.
	assertInert(t, s.Preview("--diff", "--color", "always"))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "log: "+block+`\x1b[2J`)
}

func TestAnEventStaysText(t *testing.T) {
	k, s := start(t)
	s.Templates("app", withImage(e2e.Deployment("web", "image-pull"), block))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 5"))
	output := s.Fails("up", "--skip-preview", "--color", "always")
	assertInert(t, output)
	e2e.AssertLine(t, output, "event: Failed", "% block x %}>")
	assert.NotNil(t, k.Get("Deployment", "web"))
}

func TestARunningHookOrTestShowsItsLastLogLine(t *testing.T) {
	k, s := start(t)
	s.Templates("app", logging(e2e.Job("migrate", "{helm.sh/hook: pre-install}", "held"), "connecting\nstep 1 as {{ .Values.login }}\n\n"),
		logging(e2e.Job("smoke", "{helm.sh/hook: test}", "held"), "10%\r90% "+block+clear))
	s.Resources(stack.Chart("app", "chart: ./app, runTests: true, values: {login: "+secret(s, password)+"}"))
	up := s.Start("up", "--skip-preview")
	up.WaitFor("step 1 as [secret]")
	pod := k.List("Pod", "job-name=migrate")[0]
	k.Merge("Pod", pod.GetName(), "kubelet", fmt.Sprintf(`{"metadata": {"annotations": {%q: "step 1\nstep 2"}}}`, cluster.LogAnnotation))
	up.WaitFor("step 2")
	k.Release(k.Namespace, "migrate")
	up.WaitFor("90% " + block)
	k.Release(k.Namespace, "smoke")
	output := up.Succeeds()
	assertInert(t, output)
	e2e.AssertLine(t, output, "Job "+k.Namespace+"/migrate", "step 2")
	for _, earlier := range []string{"connecting", "10%", password} {
		assert.NotContains(t, output, earlier)
	}
}
