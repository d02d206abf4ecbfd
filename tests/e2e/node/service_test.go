package node

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const webService = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}"

func TestSmokeAHookReachesTheServiceOfTheChartThatItDependsOn(t *testing.T) {
	k, s := node.New(t)
	server := node.Deployment("web", "note started; await go; echo hello >/tmp/index.html; httpd -p 8080 -h /tmp; "+node.Idle)
	server = e2e.InContainer(server, "readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1}")
	s.Templates("server", e2e.Mounting(server, "data"), e2e.Claim("data"), webService)
	// kube-proxy learns of a ready pod no sooner than the provider does, so the hook tries again.
	s.Templates("client", node.Job("fetch", "{helm.sh/hook: pre-install}",
		"note fetching; until timeout 2 wget -qO- $WEB_SERVICE_HOST 2>/dev/null; do sleep 0.2; done"))
	s.Resources(stack.Chart("server", "chart: ./server"), stack.Chart("client", "chart: ./client", stack.DependsOn("server")))

	up := s.Start("up", "--skip-preview")
	node.Await(k, "started")
	node.Note(k, "go")
	up.Succeeds()
	assert.Equal(t, []string{"started", "go", "fetching"}, node.Notes(k))
	assert.Equal(t, "hello\n", node.Log(t, k, k.List("Pod", "job-name=fetch")[0].GetName()))
}

func TestAChartsTestJudgesWhatItsServiceAnswers(t *testing.T) {
	k, s := node.New(t)
	server := node.Deployment("web", "echo {{ .Values.colour }} >/tmp/index.html; httpd -p 8080 -h /tmp; "+node.Idle)
	const check = "until got=$(timeout 2 wget -qO- $WEB_SERVICE_HOST 2>/dev/null); do sleep 0.2; done; echo got $got; [ $got = green ]"
	// With Recreate, no pod of the earlier revision is left to answer the test.
	s.Templates("app", strings.Replace(server, "replicas: 1", "strategy: {type: Recreate}", 1), webService,
		node.Job("check", "{helm.sh/hook: test}", check))

	s.Resources(stack.Chart("app", "chart: ./app, runTests: true, values: {colour: red}"))
	output := s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "test hook", "Job "+k.Namespace+"/check")
	assert.Contains(t, output, "got red")

	s.Resources(stack.Chart("app", "chart: ./app, runTests: true, values: {colour: green}"))
	s.Up("--skip-preview")
	assert.Regexp(t, `TEST SUITE:\s+check\n(.*\n){2}Phase:\s+Succeeded`, s.Helm(3, "status", "app"))
}
