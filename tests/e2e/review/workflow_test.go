package review_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// gh stands in for GitHub's CLI. It lists $EARLIER, and prints any other request with its body.
const gh = `#!/bin/sh
case "$*" in *--paginate*) echo "$EARLIER" ;; *) echo "$*"; cat "$RUNNER_TEMP/comment.md" ;; esac
`

type workflowStep struct {
	Run string
	Env map[string]string
}

func workflowSteps(t *testing.T) (preview, post workflowStep) {
	t.Helper()
	text, err := os.ReadFile("../../../examples/platform/.github/workflows/preview.yml")
	require.NoError(t, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	require.NoError(t, yaml.Unmarshal(text, &workflow))
	steps := workflow.Jobs["preview"].Steps
	return steps[len(steps)-2], steps[len(steps)-1]
}

func TestTheExampleWorkflowFailsIfARemovalWillBeRefused(t *testing.T) {
	_, s := start(t)
	preview, _ := workflowSteps(t)
	s.Templates("app", e2e.Claim("{{ .Release.Name }}"))
	stays := stack.Chart("stays", "chart: ./app")
	s.Resources(stays, stack.Chart("old", "chart: ./app"))
	s.Up("--skip-preview")

	s.Resources(stays)
	s.Env("HELMCHAIN_REPORT_DIR", preview.Env["HELMCHAIN_REPORT_DIR"])
	s.Env("STACK", "dev")
	s.Follow(s.StartProgram("bash", "-eo", "pipefail", "-c", preview.Run).Fails())
	s.StartProgram("bash", "-eo", "pipefail", "-c", preview.Run).Succeeds()
}

func TestTheExampleWorkflowPostsTheSummary(t *testing.T) {
	_, s := start(t)
	preview, post := workflowSteps(t)
	s.Templates("app", e2e.ConfigMap("settings", "{}"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Env("HELMCHAIN_REPORT_DIR", preview.Env["HELMCHAIN_REPORT_DIR"])
	s.Preview()
	stub := s.Write("bin/gh", gh)
	require.NoError(t, os.Chmod(stub, 0o700))
	run := func(env ...string) string {
		command := exec.Command("bash", "-eo", "pipefail", "-c", post.Run)
		command.Dir, command.Env = s.Dir, append(env, "PATH="+filepath.Dir(stub)+":/usr/bin:/bin", "RUNNER_TEMP="+t.TempDir(),
			"GITHUB_STEP_SUMMARY=/dev/null", "GITHUB_REPOSITORY=team/shop", "NUMBER=7", "STACK=dev")
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
		return string(output)
	}

	first := run("OUTCOME=success")
	assert.Contains(t, first, "repos/team/shop/issues/7/comments")
	assert.Contains(t, first, "| `app` | **install** |")
	assert.NotContains(t, first, "failed.**")
	again := run("OUTCOME=failure", "EARLIER=42")
	assert.Contains(t, again, "PATCH repos/team/shop/issues/comments/42")
	assert.Contains(t, again, "**The preview of dev failed.**")
	assert.Empty(t, run("OUTCOME=success", "IS_FORK=true"))
}
