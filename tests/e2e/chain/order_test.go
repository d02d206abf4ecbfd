package chain

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

// operator is a Widget, its CRD, and a held Deployment that serves a webhook for Widgets.
func operator(group string, server *webhook.Server) []string {
	return []string{
		e2e.Widget(group, "own", "{}"), e2e.WidgetCRD(group, e2e.AnySpec), e2e.Deployment("operator", "held"),
		fmt.Sprintf(`apiVersion: v1
kind: Service
metadata: {name: operator}
spec: {selector: {app: operator}, ports: [{port: %d}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %[2]s}
webhooks:
  - name: %[2]s
    clientConfig: %[3]s
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
    rules: [{apiGroups: [%[2]s], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]
`, webhook.Port, group, server.ClientConfig()),
	}
}

func stampingWebhook(t *testing.T, k *cluster.Kube) *webhook.Server {
	server := webhook.New(t, k, "operator")
	server.Decide(func(webhook.Review) webhook.Verdict {
		return webhook.Verdict{Patch: `[{"op": "add", "path": "/spec/stamped", "value": true}]`}
	})
	return server
}

func widgetWrites(k *cluster.Kube, user string) (codes []int) {
	for _, request := range writes(k, user) {
		if request.Object.Resource == "widgets" {
			codes = append(codes, request.Code)
		}
	}
	return codes
}

func TestCustomResourcesAndDependentsWaitForASlowWebhook(t *testing.T) {
	k, s, user := start(t)
	s.DetectRaces()
	group, server := e2e.Group(k), stampingWebhook(t, k)
	s.Templates("operator", operator(group, server)...)
	s.Templates("dependent", e2e.Widget(group, "theirs", "{}"), settings)
	s.Resources(stack.Chart("operator", "chart: ./operator"), stack.Chart("dependent", "chart: ./dependent", stack.DependsOn("operator")))

	up := s.Start("up", "--skip-preview")
	up.WaitFor("waiting for Deployment " + k.Namespace + "/operator")
	assert.NotNil(t, k.Get("MutatingWebhookConfiguration", group), "a controller may need it to become ready")
	assert.Empty(t, widgetWrites(k, user))

	// The pod is ready before its webhook listens.
	k.Release(k.Namespace, "operator")
	k.Eventually("a write to be refused", func() bool { return len(widgetWrites(k, user)) > 0 })
	assert.Empty(t, stack.History(k, "dependent"))
	server.Start()
	up.Succeeds()
	for _, name := range []string{"own", "theirs"} {
		assert.Equal(t, "true", cluster.Field(k.Get("widgets."+group, name), ".spec.stamped"), name)
	}
}

func TestWorkloadThatNeedsItsOwnCustomResourceDoesNotDeadlock(t *testing.T) {
	plain, s, _ := start(t)
	gated := shared.Kube(t)
	s.Templates("plain", e2e.Deployment("operator", "held"), e2e.Widget(e2e.Group(plain), "own", "{}"), e2e.WidgetCRD(e2e.Group(plain), e2e.AnySpec))
	s.Templates("gated", operator(e2e.Group(gated), stampingWebhook(t, gated))...)
	s.Resources(stack.Chart("plain", "chart: ./plain"), stack.Chart("gated", "chart: ./gated, timeout: 40, namespace: "+gated.Namespace))

	up := s.Start("up", "--skip-preview")
	// Both are under way at once: neither chart holds the other up.
	plain.WaitFor("Deployment", "operator", cluster.Exists)
	gated.WaitFor("Deployment", "operator", cluster.Exists)
	for _, k := range []*cluster.Kube{plain, gated} {
		k.WaitFor("widgets."+e2e.Group(k), "own", cluster.Exists)
		k.Release(k.Namespace, "operator")
	}
	assert.Contains(t, up.Succeeds(), "anyway")
	assert.Equal(t, "Fail", cluster.Field(gated.Get("MutatingWebhookConfiguration", e2e.Group(gated)), ".webhooks[0].failurePolicy"))
}

func TestCRDsAreServedBeforeAnythingUsesThem(t *testing.T) {
	k, s, user := start(t)
	folder, templated, skipped := "folder."+e2e.Group(k), "templated."+e2e.Group(k), "skipped."+e2e.Group(k)
	s.Chart("app", map[string]string{
		"crds/widgets.yaml": e2e.WidgetCRD(folder, e2e.AnySpec),
		"templates/all.yaml": e2e.Documents(
			fmt.Sprintf("{apiVersion: %s/v1, kind: Widget, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}", folder),
			e2e.Widget(templated, "one", "{}"), e2e.WidgetCRD(templated, e2e.AnySpec)),
	})
	s.Chart("skipping", map[string]string{"crds/widgets.yaml": e2e.WidgetCRD(skipped, e2e.AnySpec), "templates/all.yaml": settings})
	s.Resources(stack.Chart("app", "chart: ./app"), stack.Chart("skipping", "chart: ./skipping, skipCrds: true"))

	s.Up()
	require.Equal(t, []int{http.StatusCreated, http.StatusCreated}, widgetWrites(k, user), "no write came too early")
	assert.NotNil(t, k.Get("widgets."+folder, "hook"))
	assert.NotNil(t, k.Get("widgets."+templated, "one"))
	assert.Equal(t, firstRevision, stack.History(k, "skipping"))
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+skipped))
}
