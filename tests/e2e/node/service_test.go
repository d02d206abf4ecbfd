package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestSmokeAHookReachesTheServiceOfTheChartThatItDependsOn(t *testing.T) {
	k, s := node.New(t)
	server := node.Deployment("web", "note started; await go; echo hello >/tmp/index.html; httpd -p 8080 -h /tmp; "+node.Idle)
	s.Templates("server",
		e2e.Mounting(e2e.InContainer(server, "readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1}"), "data"), e2e.Claim("data"),
		"{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}")
	// kube-proxy learns of a ready pod no sooner than the provider does, so the hook tries again.
	s.Templates("client", node.Job("fetch", "{helm.sh/hook: pre-install}",
		"note fetching; until wget -qO- $WEB_SERVICE_HOST 2>/dev/null; do sleep 0.2; done"))
	s.Resources(stack.Chart("server", "chart: ./server"), stack.Chart("client", "chart: ./client", stack.DependsOn("server")))

	up := s.Start("up", "--skip-preview")
	node.Await(k, "started")
	node.Note(k, "go")
	up.Succeeds()
	assert.Equal(t, []string{"started", "go", "fetching"}, node.Notes(k))
	assert.Equal(t, "hello\n", node.Log(t, k, k.List("Pod", "job-name=fetch")[0].GetName()))
}
