package chain

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestReadinessRulesAddAndSkipWaits(t *testing.T) {
	k, s, user := start(t)
	group := e2e.Group(k)
	k.Apply(e2e.WidgetCRD(group, e2e.AnySpec))
	k.WaitFor("CustomResourceDefinition", "widgets."+group, cluster.Is("Established"))
	widget := func(name string) string { return e2e.Widget(group, name, "{}") }
	setStatus := func(name, status string) { k.Patch("widgets."+group, name, "controller", "status: "+status, "status") }
	k.Apply(fmt.Sprintf(`{apiVersion: %s/v1, kind: Widget, metadata: {name: generic}, spec: {}}`, group))
	setStatus("generic", `{conditions: [{type: Reconciling, status: "True", message: still busy}]}`)

	s.Templates("condition", widget("conditional"), widget("exempt"), e2e.Deployment("exempt", "held"))
	s.Templates("path", widget("phased"))
	s.Templates("kstatus", widget("generic"))
	s.Templates("unawaited", widget("unawaited"), e2e.Job("unawaited", "{}", "held"))
	s.Templates("skipping", e2e.Deployment("skipping", "held"))
	s.Resources(
		stack.Chart("condition", `chart: ./condition, readiness: [
        {kind: Widget, name: exempt, check: none}, {kind: Widget, condition: Ready}, {kind: Deployment, check: none}]`),
		stack.Chart("path", "chart: ./path, readiness: [{kind: Widget, jsonPath: .status.phase, value: Running}]"),
		stack.Chart("kstatus", "chart: ./kstatus, takeOwnership: true, readiness: [{kind: Widget, check: kstatus}]"),
		stack.Chart("unawaited", "chart: ./unawaited"),
		stack.Chart("skipping", "chart: ./skipping, skipAwait: true"))

	up := s.Start("up", "--skip-preview")
	up.WaitFor("waiting for Widget " + k.Namespace + "/conditional (it has no Ready condition)")
	k.Patch("widgets."+group, "conditional", "controller", "spec: {generation: 2}")
	setStatus("conditional", `{conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`)
	up.WaitFor("its Ready condition is about an earlier generation")
	setStatus("conditional", `{conditions: [{type: Ready, status: "True", observedGeneration: 2}]}`)

	up.WaitFor("it has no .status.phase")
	setStatus("phased", "{phase: Starting}")
	up.WaitFor(`.status.phase is "Starting", not "Running"`)
	setStatus("phased", "{phase: Running}")

	up.WaitFor("still busy")
	setStatus("generic", "{conditions: []}")
	up.Succeeds()

	// Changes come by a watch, and the reads that check it are no more frequent than Helm's.
	reads := slices.DeleteFunc(k.Requests(user), func(r cluster.Request) bool { return r.Object.Resource != "widgets" || r.IsWrite() })
	watch := slices.IndexFunc(reads, func(r cluster.Request) bool { return r.Verb == "watch" && r.Object.Name == "phased" })
	if assert.GreaterOrEqual(t, watch, 0, "no watch among %v", reads) {
		checks := slices.DeleteFunc(slices.Clone(reads[watch:]), func(r cluster.Request) bool { return r.Object.Name != "phased" })
		// A check that overtakes an event costs a list and a new watch, and the status changed twice.
		const overtaking = 2 * 4
		assert.LessOrEqual(t, len(checks), 2+overtaking+int(checks[len(checks)-1].Time.Sub(checks[0].Time).Seconds()/2), "%v", checks)
	}
}

func TestBuiltInKindsAreReadyByHelmsRules(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("app", e2e.Job("migrate", "{}", "held"), e2e.Deployment("api", "held"), `apiVersion: v1
kind: Service
metadata: {name: front, annotations: {`+cluster.LoadBalancerAnnotation+`: pending}}
spec: {type: LoadBalancer, ports: [{port: 80}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: unused}
spec: {storageClassName: `+cluster.LateStorageClass+`, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`, `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: tolerant}
spec:
  updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}
  selector: {matchLabels: {app: tolerant}}
  template:
    metadata: {labels: {app: tolerant}, annotations: {`+cluster.PodAnnotation+`: held}}
    spec: {containers: [{name: main, image: example.invalid/app}]}
`)
	s.Resources(stack.Chart("app", "chart: ./app, waitForJobs: true"))

	up := s.Start("up", "--skip-preview")
	up.WaitFor(fmt.Sprintf("waiting for Deployment %s/api", k.Namespace))
	k.Release(k.Namespace, "api")
	up.WaitFor(fmt.Sprintf("Job %s/migrate", k.Namespace))
	k.Release(k.Namespace, "migrate")
	up.WaitFor(fmt.Sprintf("waiting for Service %s/front (", k.Namespace))
	assert.Equal(t, []string{"1 pending-install"}, stack.History(k, "app"))
	k.Patch("Service", "front", "cloud", "status: {loadBalancer: {ingress: [{hostname: front.example.invalid}]}}", "status")
	up.Succeeds()
	assert.Equal(t, map[string]any{k.Namespace + "/front": []any{"front.example.invalid"}},
		s.Saved().Find(stack.ReleaseType, "app").Outputs["loadBalancers"])
}

func TestFailedInstallSaysWhyKeepsItsStateAndIsRetried(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("slow", e2e.Deployment("pulling", "image-pull"), e2e.Deployment("fine", ""),
		e2e.Deployment("homeless", "")+"      nodeSelector: {pool: "+k.Namespace+"}\n")
	s.Templates("job", e2e.Job("migrate", "{}", "fail"), e2e.Deployment("bystander", "held"))
	s.Templates("limited", e2e.Deployment("limited", "held"))
	slow := func(timeout int) string { return stack.Chart("slow", fmt.Sprint("chart: ./slow, timeout: ", timeout)) }
	// The command would be killed long before any of these timeouts.
	s.Resources(slow(15),
		stack.Chart("job", "chart: ./job, waitForJobs: true, timeout: 3600"),
		stack.Chart("limited", "chart: ./limited, timeout: 3600", "customTimeouts: {create: 15s}"))

	report := s.FailureReport("up", "--skip-preview", "--continue-on-error")
	assert.Regexp(t, `Deployment \S+/pulling is not ready after 15s: .*pod pulling-\S+ .*ImagePullBackOff`, report.Said("slow"))
	assert.Regexp(t, `Deployment \S+/homeless is not ready after 15s: .*pod homeless-\S+ is unschedulable: 0/3 nodes`, report.Said("slow"))
	assert.NotContains(t, report.Said("slow"), "/fine is not ready")
	assert.Regexp(t, `Job \S+/migrate is not ready: .*exited with code 1`, report.Said("job"))
	assert.Regexp(t, `Deployment \S+/limited is not ready`, report.Said("limited"))
	state := s.Saved()
	for _, name := range []string{"slow", "job", "limited"} {
		assert.Equal(t, []string{"1 failed"}, stack.History(k, name), name)
		if release := state.Find(stack.ReleaseType, name); assert.NotNil(t, release, name) {
			assert.NotEmpty(t, release.InitErrors, name)
		}
	}

	uid := k.Get("Deployment", "fine").GetUID()
	k.Release(k.Namespace, "pulling")
	k.Patch("Node", k.List("Node", "")[0].GetName(), "kubectl", "metadata: {labels: {pool: "+k.Namespace+"}}")
	s.Resources(slow(300))
	s.Up("--skip-preview")
	history := stack.History(k, "slow")
	assert.Contains(t, history[len(history)-1], "deployed")
	assert.Equal(t, uid, k.Get("Deployment", "fine").GetUID())
	assert.Nil(t, k.Get("Deployment", "limited"), "partial state lets a failed install be removed")
}
