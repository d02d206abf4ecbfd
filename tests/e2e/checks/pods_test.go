package checks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

// hardening gives the first container of the pod at a path all that the restricted level wants.
func hardening(pod string) webhook.Verdict {
	return webhook.Verdict{Patch: `[{"op": "add", "path": "` + pod + `/spec/containers/0/securityContext", "value": {"runAsNonRoot": true,
		"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}}]`}
}

func TestTheServerIsAskedAboutPodsThatMeetWebhooks(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	enforceBaseline(k)
	startWebhook(t, k, "Mutating", "pods", func(r webhook.Review) webhook.Verdict {
		if r.Object.GetLabels()["app"] == "cured" && r.Operation == "CREATE" {
			return hardening("")
		}
		return webhook.Verdict{}
	})
	startWebhook(t, k, "Validating", "pods", func(r webhook.Review) webhook.Verdict {
		switch {
		case cluster.Field(r.Object, ".spec.hostname") == "forbidden":
			return webhook.Verdict{Deny: "not that name"}
		case r.Object.GetLabels()["app"] == "guarded" && r.User == user:
			return webhook.Verdict{Deny: "only controllers make pods"}
		}
		return webhook.Verdict{}
	})
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, namespace: "+k.Namespace))

	s.Templates("app", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}",
		e2e.InPod(privileged(e2e.Deployment("uncured", "")), "serviceAccountName: web"),
		e2e.InPod(e2e.Deployment("denied", ""), "hostname: forbidden"),
		// The webhooks don't see Deployments.
		e2e.InContainer(e2e.Deployment("invalid", ""), twoHandlers))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "/uncured", "the server refuses a dry run", "privileged=true) [podSecurity]")
	e2e.AssertLine(t, output, "/invalid", "handler type [validation]")
	e2e.AssertLine(t, output, "admission webhooks of gate-"+k.Namespace)
	output = s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "/uncured", "the server refuses a dry run", "privileged=true) [podSecurity]")
	e2e.AssertLine(t, output, "/denied", "not that name [serverDryRun]")
	assert.Empty(t, stored(k, user))

	s.Templates("app", privileged(e2e.Deployment("cured", "")), e2e.Deployment("guarded", ""))
	output = s.Up()
	e2e.AssertNoLine(t, output, "[podSecurity]")
	e2e.AssertLine(t, output, "warning", "/guarded", "only controllers make pods (unless")
	assert.Len(t, k.List("Pod", ""), 2)
}

func TestAPodIsJudgedThoughItsNamespaceIsYetToCome(t *testing.T) {
	k, s := shared.New(t)
	startWebhook(t, k, "Mutating", "pods", func(r webhook.Review) webhook.Verdict {
		if r.Object.GetLabels()["app"] == "cured" && r.Operation == "CREATE" {
			return hardening("")
		}
		return webhook.Verdict{}
	})
	coming := k.Namespace + "-new"
	// As on a managed cluster, the webhook sees the namespace default too. There it leaves other tests' pods alone.
	k.Merge("MutatingWebhookConfiguration", "gate-"+k.Namespace, "test", `webhooks: [{name: gate.example.com,
  objectSelector: {matchExpressions: [{key: app, operator: In, values: [cured, uncured]}]},
  namespaceSelector: {matchLabels: null, matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [default, `+coming+`]}]}}]`)
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 30, namespace: "+k.Namespace))
	declare := func(name string) {
		s.Templates("app", "{apiVersion: v1, kind: Namespace, metadata: {name: "+coming+", labels: {pod-security.kubernetes.io/enforce: baseline}}}",
			strings.Replace(privileged(e2e.Deployment(name, "")), "\nmetadata:\n", "\nmetadata:\n  namespace: "+coming+"\n", 1))
	}

	declare("uncured")
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "/uncured", "privileged=true) [podSecurity]")
	assert.Empty(t, stack.History(k, "app"))

	declare("cured")
	s.Up()
}

func TestAWebhookOnWorkloadsMayCureTheirPods(t *testing.T) {
	k, s := shared.New(t)
	enforce(k, "restricted")
	startWebhook(t, k, "Mutating", "deployments", func(r webhook.Review) webhook.Verdict {
		if r.Name == "cured" {
			return hardening("/spec/template")
		}
		return webhook.Verdict{}
	})
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, namespace: "+k.Namespace))

	s.Templates("app", e2e.Deployment("uncured", ""))
	output := s.Fails("up")
	e2e.AssertLine(t, output, "warning", "/uncured", "unless MutatingWebhookConfiguration gate-"+k.Namespace, "[podSecurity]")
	e2e.AssertLine(t, output, "/uncured", "the server refuses a dry run", "[podSecurity]")
	assert.Empty(t, stack.History(k, "app"))

	s.Templates("app", e2e.Deployment("cured", ""))
	e2e.AssertNoLine(t, s.Up("--skip-preview"), "[podSecurity]")
}

// A CRD and a webhook that the deployer can't read play OpenShift. The test is not parallel, since every other would see the CRD.
func TestOpenShiftFillsInASecurityContext(t *testing.T) {
	const api, crd = "security.openshift.io/v1", "securitycontextconstraints.security.openshift.io"
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{})
	enforce(k, "restricted")
	deployer, user := k.Account("admin", false)
	startWebhook(t, k, "Mutating", "pods", func(r webhook.Review) webhook.Verdict {
		if r.User != user && r.Operation == "CREATE" {
			return hardening("")
		}
		return webhook.Verdict{}
	})
	s.Kubeconfig(stack.InNamespace(deployer, k.Namespace))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, namespace: "+k.Namespace))
	s.Templates("app", e2e.Deployment("web", ""))
	e2e.AssertLine(t, s.Fails("preview"), "/web", "[podSecurity]")

	awaitAPI := func(served bool) {
		k.Eventually("discovery", func() bool {
			_, err := k.Client.Discovery().ServerResourcesForGroupVersion(api)
			return (err == nil) == served
		})
	}
	k.Apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + crd + `},
  spec: {group: security.openshift.io, scope: Cluster, names: {kind: SecurityContextConstraints, plural: securitycontextconstraints},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	defer awaitAPI(false)
	defer k.Delete("CustomResourceDefinition", crd)
	awaitAPI(true)
	output := s.Up()
	e2e.AssertNoLine(t, output, "[podSecurity]")
	e2e.AssertLine(t, output, "SecurityContextConstraints fill in")

	s.Templates("app", privileged(e2e.Deployment("web", "")))
	e2e.AssertLine(t, s.Fails("up", "--skip-preview"), "/web", "privileged=true", "[podSecurity]")
}

func TestOpenShiftIsKnownOfflineByItsAPI(t *testing.T) {
	_, s := shared.New(t)
	s.Templates("app", "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}",
		e2e.Deployment("web", ""))
	declare := func(api string) {
		s.Resources(stack.Provider("offline", "previewMode: offline, apiVersions: ["+api+"]"),
			stack.Chart("app", "chart: ./app, namespace: shop", stack.Using("offline")))
	}
	declare("example.com/v1")
	e2e.AssertLine(t, s.Fails("preview"), "/web", "[podSecurity]")
	declare("security.openshift.io/v1")
	e2e.AssertNoLine(t, s.Preview(), "[podSecurity]")
}
