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

func TestTheExampleWorkflowPostsTheSummary(t *testing.T) {
	_, s := start(t)
	text, err := os.ReadFile("../../../examples/platform/.github/workflows/preview.yml")
	require.NoError(t, err)
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(text, &workflow))
	steps := workflow.Jobs["preview"].Steps
	preview, post := steps[len(steps)-2], steps[len(steps)-1]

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
