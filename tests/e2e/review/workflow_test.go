package review_test

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

func exampleFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../../examples/platform/" + path)
	require.NoError(t, err)
	return string(text)
}

// workflowSteps returns those of the action that both workflows use.
func workflowSteps(t *testing.T) (preview, post workflowStep) {
	t.Helper()
	var action struct {
		Runs struct{ Steps []workflowStep }
	}
	require.NoError(t, yaml.Unmarshal([]byte(exampleFile(t, ".github/actions/preview/action.yml")), &action))
	steps := action.Runs.Steps
	return steps[len(steps)-2], steps[len(steps)-1]
}

// startPreviewStep runs that step for the stack dev, with some more variables as NAME=value.
func startPreviewStep(t *testing.T, s *stack.Stack, env ...string) *stack.Running {
	t.Helper()
	preview, _ := workflowSteps(t)
	env = append(env, "HELMCHAIN_REPORT_DIR="+preview.Env["HELMCHAIN_REPORT_DIR"], "STACK=dev", "RUNNER_TEMP="+t.TempDir())
	return s.StartProgram("env", append(env, "bash", "-eo", "pipefail", "-c", preview.Run)...)
}

func TestEachExampleWorkflowUsesTheActionAndCancelsSupersededRuns(t *testing.T) {
	var action struct{ Inputs map[string]map[string]any }
	require.NoError(t, yaml.Unmarshal([]byte(exampleFile(t, ".github/actions/preview/action.yml")), &action))
	for name, input := range action.Inputs {
		assert.Subset(t, []string{"description", "required", "default"}, slices.Collect(maps.Keys(input)), name)
	}
	for file, mode := range map[string]string{"preview.yml": "cluster", "preview-offline.yml": "offline"} {
		var workflow struct {
			Concurrency map[string]any
			Jobs        map[string]struct {
				Steps []struct {
					Uses string
					With map[string]any
				}
			}
		}
		require.NoError(t, yaml.Unmarshal([]byte(exampleFile(t, ".github/workflows/"+file)), &workflow))
		assert.NotContains(t, exampleFile(t, ".github/workflows/"+file), "vars.", "a fork's pull request gets no variables")
		assert.Equal(t, true, workflow.Concurrency["cancel-in-progress"], file)
		assert.Contains(t, workflow.Concurrency["group"], "pull_request.number", file)
		step := workflow.Jobs["preview"].Steps[1]
		assert.Equal(t, "./.github/actions/preview", step.Uses, file)
		assert.Equal(t, mode, step.With["mode"], file)
		assert.Equal(t, mode == "cluster", step.With["kubeconfig"] != nil, file)
		assert.Subset(t, slices.Collect(maps.Keys(action.Inputs)), slices.Collect(maps.Keys(step.With)), file)
	}
}

func TestTheExampleRoleIsEnoughForTheOnlineWorkflow(t *testing.T) {
	k, s := start(t)
	k.Apply(exampleFile(t, "rbac/preview.yaml"))
	k.Apply(exampleFile(t, "rbac/preview-secrets.yaml"))
	const account, user = "helmchain-preview", "system:serviceaccount:kube-system:helmchain-preview"
	reader, err := k.KubeconfigFor(t.Context(), "kube-system", account)
	require.NoError(t, err)
	s.Write("kubeconfigs/dev.yaml", k.Kubeconfig())
	s.Config("helmchain:kubeconfig", "kubeconfigs/dev.yaml")
	s.Templates("app", store, e2e.When(".Values.more", e2e.Claim("files"), e2e.InPod(e2e.Deployment("web", ""), "nodeSelector: {disk: fast}"),
		"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {ingressClassName: outer, defaultBackend: {service: {name: web, port: {number: 80}}}}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}}"),
		e2e.When("not .Values.more", e2e.ConfigMap("old", "{}")))
	program := func(values string) {
		s.Resources(stack.Chart("app", "chart: ./app, skipAwait: true, namespace: "+k.Namespace+", values: {"+values+"}"))
	}
	program("size: 8Gi")
	s.Up("--skip-preview")
	online := func() *stack.Running { return startPreviewStep(t, s, "MODE=cluster", "KUBECONFIG_TEXT="+reader) }

	program("size: 8Gi, more: true")
	output := online().Succeeds()
	for _, lack := range []string{"offline", "be read", "can't read", "forbidden", "lookups of", "not known"} {
		e2e.AssertNoLine(t, output, lack)
	}
	requests := k.Requests(user)
	assert.NotEmpty(t, requests)
	for _, request := range requests {
		assert.NotEqual(t, http.StatusForbidden, request.Code, request.URI)
	}

	k.Delete("RoleBinding", account)
	program("size: 16Gi")
	e2e.AssertLine(t, online().Fails(), "volumeClaimTemplates", "[immutable]")
}

func TestTheExampleWorkflowPreviewsAForkAsAFirstInstall(t *testing.T) {
	_, s := start(t)
	s.SecretConfig("password", password)
	s.Templates("app", e2e.ConfigMap("settings", `{password: "{{ .Values.password }}"}`))
	s.Resources(stack.Chart("app", `chart: ./app, values: {password: "${password}"}`), "config: {password: {type: string, secret: true}}\n")
	s.Up("--skip-preview")

	output := startPreviewStep(t, s, "MODE=cluster", "IS_FORK=true", "PULUMI_CONFIG_PASSPHRASE=").Succeeds()
	e2e.AssertLine(t, output, "previewing offline")
	assert.Contains(t, s.Summary(), "**install**")
}

func TestTheExampleWorkflowFailsIfARemovalWillBeRefused(t *testing.T) {
	_, s := start(t)
	s.Templates("app", e2e.Claim("{{ .Release.Name }}"))
	stays := stack.Chart("stays", "chart: ./app")
	s.Resources(stays, stack.Chart("old", "chart: ./app"))
	s.Up("--skip-preview")

	s.Resources(stays)
	s.Follow(startPreviewStep(t, s, "MODE=offline").Fails())
	startPreviewStep(t, s, "MODE=offline").Succeeds()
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
		command.Dir = s.Dir
		command.Env = append([]string{"PATH=" + filepath.Dir(stub) + ":/usr/bin:/bin", "RUNNER_TEMP=" + t.TempDir(),
			"GITHUB_STEP_SUMMARY=/dev/null", "GITHUB_REPOSITORY=team/shop", "NUMBER=7", "STACK=dev"}, env...)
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
	assert.Contains(t, run("OUTCOME=success", "IS_FORK=true", "GITHUB_STEP_SUMMARY=/dev/stdout"), "as a first install")
}
