// Package checks_test shows when a finding is an error and when a warning, and who has the last word on it.
// Package mistakes_test has the findings themselves, and the tables of package check have the cases that only vary a decision.
package checks_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) {
	settings, err := filepath.Abs("testdata/admission.yaml")
	if err != nil {
		panic(err)
	}
	shared.Options.APIServerArgs = []string{"--admission-control-config-file=" + settings}
	e2e.Main(m, shared)
}

// config is the section of a program that configures the default provider.
func config(key, value string) string {
	return fmt.Sprintf("config:\n  helmchain:%s: {value: %s}\n", key, value)
}

// stored returns the requests of a user that asked the server to store something.
func stored(k *cluster.Kube, user string) []cluster.Request {
	return slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return !r.IsWrite() || r.IsDryRun() })
}

func privileged(workload string) string {
	return e2e.InContainer(workload, "securityContext: {privileged: true}")
}

const twoHandlers = "livenessProbe: {httpGet: {port: 80}, tcpSocket: {port: 80}}"

func hookJob(name, event string) string { return e2e.Job(name, "{helm.sh/hook: "+event+"}", "") }

func enforceBaseline(k *cluster.Kube) { enforce(k, "baseline") }

func enforce(k *cluster.Kube, level string) {
	k.Merge("Namespace", k.Namespace, "test", "metadata: {labels: {pod-security.kubernetes.io/enforce: "+level+"}}")
}

// startWebhook puts a webhook, of the sort Mutating or Validating, in front of some resources in k's namespace.
// It returns once the server asks it.
func startWebhook(t *testing.T, k *cluster.Kube, sort, resources string, decide func(webhook.Review) webhook.Verdict) *webhook.Server {
	t.Helper()
	service := strings.ToLower(sort)
	server := webhook.New(t, k, service)
	k.Apply(fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {ports: [{port: %d}]}}", service, webhook.Port))
	server.Start()
	server.Decide(func(r webhook.Review) webhook.Verdict {
		if r.Kind == "PodTemplate" {
			return webhook.Verdict{}
		}
		return decide(r)
	})
	k.Apply(fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: %sWebhookConfiguration
metadata: {name: gate-%s}
webhooks:
  - name: gate.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: %s
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[2]s}}
    rules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [podtemplates, %[4]s]}]`,
		sort, k.Namespace, server.ClientConfig(), resources))
	t.Cleanup(func() { k.Delete(sort+"WebhookConfiguration", "gate-"+k.Namespace) })
	probes := 0
	k.Eventually("the webhook to be asked", func() bool {
		probes++
		k.Apply(fmt.Sprintf("{apiVersion: v1, kind: PodTemplate, metadata: {name: %s-%d}, template: {spec: {containers: [{name: a, image: a}]}}}", service, probes))
		return len(server.Reviews()) > 0
	})
	return server
}
