package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

const cpuRequest = ".spec.template.spec.containers[0].resources.requests.cpu"

// autopilot raises a CPU request to some millicores, moves the image to a mirror, adds a toleration and drops the host name.
// It enlarges a Widget too.
func autopilot(r webhook.Review, leastCPU int64) webhook.Verdict {
	if r.Kind == "Widget" {
		return webhook.Verdict{Patch: `[{"op": "add", "path": "/spec/size", "value": 5}]`}
	}
	set := func(path, value string) string {
		return fmt.Sprintf(`{"op": "add", "path": "/spec/template/spec/%s", "value": %s}`, path, value)
	}
	patch := []string{
		set("containers/0/image", `"mirror.invalid/app"`), set("hostname", `""`),
		set("tolerations", `[{"key": "spot", "operator": "Exists"}, {"key": "arch", "operator": "Exists"}]`),
	}
	if cpu := resource.MustParse(cluster.Field(r.Object, cpuRequest)); cpu.MilliValue() < leastCPU {
		patch = append(patch, set("containers/0/resources/requests/cpu", fmt.Sprintf(`"%dm"`, leastCPU)))
	}
	return webhook.Verdict{Patch: "[" + strings.Join(patch, ", ") + "]"}
}

func TestWhatAWebhookRewroteIsNoChange(t *testing.T) {
	k, s := shared.New(t)
	user := s.SignIn(k)
	k.Apply(e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec))
	var retired atomic.Bool
	var leastCPU atomic.Int64
	leastCPU.Store(250)
	startWebhook(t, k, "Mutating", "deployments, widgets", func(r webhook.Review) webhook.Verdict {
		if retired.Load() {
			return webhook.Verdict{}
		}
		return autopilot(r, leastCPU.Load())
	})
	const name = "'{{ .Release.Name }}'"
	web := e2e.InContainer(e2e.Deployment(name, ""), "resources: {requests: {cpu: '{{ .Values.cpu }}'}}")
	web = e2e.InPod(e2e.InPod(web, "tolerations: [{key: spot, operator: Exists}]"), "hostname: web")
	s.Templates("app", web, e2e.Widget(e2e.Group(k), name, "{size: 1}"), e2e.ConfigMap(name, "{note: '{{ .Values.note }}'}"))

	// Helm's release gets each of the same values.
	declare := func(cpu, note string) {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, values: {cpu: %s, note: %s}, namespace: %s", cpu, note, k.Namespace)))
		s.Helm(3, "upgrade", "--install", "twin", "./app", "--namespace", k.Namespace, "--set", "cpu="+cpu+",note="+note)
	}
	assertAsHelms := func(cpu string) {
		t.Helper()
		ours := k.Get("Deployment", "app")
		assert.Equal(t, cpu, cluster.Field(ours, cpuRequest))
		assert.Equal(t, cluster.Field(k.Get("Deployment", "twin"), ".spec.template.spec"), cluster.Field(ours, ".spec.template.spec"))
	}
	assertNoFalseChange := func(output string) {
		t.Helper()
		e2e.AssertLine(t, output, "ConfigMap", "app")
		for _, text := range []string{"Deployment", "Widget", "restart", "put back", "drift"} {
			e2e.AssertNoLine(t, output, text)
		}
	}

	declare("100m", "one")
	s.Up("--skip-preview")
	installed := len(stored(k, user))
	declare("100m", "two")
	assertNoFalseChange(s.Preview("--refresh"))
	s.Up("--skip-preview")
	assertAsHelms("250m")
	assert.False(t, slices.ContainsFunc(stored(k, user)[installed:], func(r cluster.Request) bool {
		return r.Object.Name == "app" && (r.Object.Resource == "deployments" || r.Object.Resource == "widgets")
	}), "a needless write")

	k.Merge("Deployment", "app", "kubectl-edit", "spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}}}")
	e2e.AssertLine(t, s.Up("--refresh", "--skip-preview"), "drift", "changed at spec.template.spec.containers[main].resources.requests.cpu (by kubectl-edit)")
	assertAsHelms("250m")

	// The webhook makes something else of one value, and the same of the others.
	leastCPU.Store(300)
	declare("100m", "more")
	output := s.Preview()
	e2e.AssertLine(t, output, "requests.cpu", "250m", "300m")
	e2e.AssertLine(t, output, "restart", "app")
	for _, text := range []string{"put back", "mirror.invalid", "a webhook's work"} {
		e2e.AssertNoLine(t, output, text)
	}
	leastCPU.Store(250)

	declare("500m", "two")
	output = s.Up()
	e2e.AssertLine(t, output, "requests.cpu", "250m", "500m")
	e2e.AssertLine(t, output, "restart", "app")
	e2e.AssertNoLine(t, output, "put back")
	assertAsHelms("500m")

	// A viewer can neither read the last manifest nor ask the server.
	declare("500m", "three")
	viewer, _ := k.Account("view", true)
	s.Kubeconfig(stack.InNamespace(viewer, k.Namespace))
	output = s.Preview()
	e2e.AssertNoLine(t, output, "Deployment", "app")
	e2e.AssertLine(t, output, "a webhook's work, as this diff assumes")

	s.SignIn(k)
	retired.Store(true)
	declare("500m", "four")
	e2e.AssertLine(t, s.Up(), "image", "mirror.invalid/app", "(put back)")
	assertAsHelms("500m")
	assert.Equal(t, "web", cluster.Field(k.Get("Deployment", "app"), ".spec.template.spec.hostname"))
}
