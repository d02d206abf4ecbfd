package ready

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// exited is a container's state after it has ended at some second of one minute.
func exited(code, second int, reason string) string {
	return fmt.Sprintf(`{terminated: {exitCode: %d, reason: %s, finishedAt: "2030-01-01T00:00:%02dZ"}}`, code, reason, second)
}

func waitsFor(reason, message string) string {
	return fmt.Sprintf("{waiting: {reason: %s, message: %q}}", reason, message)
}

const running = "{running: {}}"

func TestWhatHoldsAPodUp(t *testing.T) {
	t.Parallel()
	warning := func(reason, container, message string) corev1.Event {
		event := corev1.Event{Reason: reason, Message: message, LastTimestamp: metav1.Date(2030, 1, 1, 0, 0, 1, 0, time.UTC)}
		if container != "" {
			event.InvolvedObject.FieldPath = "spec.containers{" + container + "}"
		}
		return event
	}
	main := func(state string) string { return "containerStatuses: [{name: main, state: " + state + "}]" }
	both := func(helper, main string) string {
		return "containerStatuses: [{name: helper, state: " + helper + "}, {name: main, state: " + main + "}]"
	}
	sidecar := func(state string) string { return ", initContainerStatuses: [{name: proxy, state: " + state + "}]" }
	const ready = `conditions: [{type: Ready, status: "True"}], `
	const deletedAt10 = `deletionTimestamp: "2030-01-01T00:00:40Z", deletionGracePeriodSeconds: 30`
	looping := waitsFor(crashLoop, "back-off 10s")
	for name, c := range map[string]struct {
		policy, metadata, status string
		warnings                 []corev1.Event
		severity                 severity
		// log is the container, with "-1" for its previous run.
		text, log string
	}{
		"ready":    {status: ready + main(running+", ready: true, lastState: "+exited(1, 0, "Error"))},
		"finished": {policy: "Never", status: "phase: Succeeded, " + main(exited(0, 1, "Completed")) + sidecar(exited(137, 2, "Error"))},
		"new":      {severity: starting, text: "is Pending"},
		"no node fits": {
			status:   `conditions: [{type: PodScheduled, status: "False", message: 0/3 nodes are available}]`,
			severity: delayed, text: "is unschedulable: 0/3 nodes are available",
		},
		"a node has been found since": {
			status: main(waitsFor("ContainerCreating", "")), warnings: []corev1.Event{warning("FailedScheduling", "", "0/3")},
			severity: starting, text: "is Pending",
		},
		"a volume won't mount": {
			status: main(waitsFor("ContainerCreating", "")), warnings: []corev1.Event{warning("FailedMount", "", `secret "tls" not found`)},
			severity: delayed, text: `can't start: FailedMount: secret "tls" not found`,
		},
		"it has mounted since": {
			status:   `conditions: [{type: PodReadyToStartContainers, status: "True"}], ` + main(waitsFor("ContainerCreating", "")),
			warnings: []corev1.Event{warning("FailedMount", "", "not found")}, severity: starting, text: "is Pending",
		},
		"an image can't be pulled, beside one that is being pulled": {
			status:   both(waitsFor("ContainerCreating", ""), waitsFor("ErrImagePull", "not found")),
			severity: broken, text: "has container main in ErrImagePull: not found",
		},
		"a ConfigMap is missing, and the other container crashes without that one": {
			status:   both(exited(1, 1, "Error"), waitsFor("CreateContainerConfigError", `configmap "env" not found`)),
			severity: broken, text: `has container main in CreateContainerConfigError: configmap "env" not found`,
		},
		"a crash loop": {
			status:   both(running, looping+", lastState: "+exited(137, 1, "OOMKilled")),
			severity: broken, text: "has container main in CrashLoopBackOff, after it exited with code 137 (OOMKilled)", log: "main-1",
		},
		"a server that keeps ending well": {
			status:   main(looping + ", lastState: " + exited(0, 1, "Completed")),
			severity: broken, text: "has container main in CrashLoopBackOff, after it exited with code 0 (Completed)", log: "main-1",
		},
		"a liveness probe kills it": {
			status:   main(running + ", lastState: " + exited(137, 1, "Error")),
			warnings: []corev1.Event{warning("Killing", "main", "Container main failed liveness probe"), warning("Unhealthy", "main", "Readiness probe failed: 500")},
			severity: broken, text: "has container main that exited with code 137 (Error): Container main failed liveness probe", log: "main-1",
		},
		"it has crashed on its own since": {
			status:   main(running + `, lastState: {terminated: {exitCode: 1, startedAt: "2030-01-01T00:00:05Z"}}`),
			warnings: []corev1.Event{warning("Killing", "main", "Container main failed liveness probe")},
			severity: broken, text: "has container main that exited with code 1 (Error)", log: "main-1",
		},
		"its command doesn't exist": {
			policy: "Never", status: main("{terminated: {exitCode: 128, reason: StartError, message: no such file}}"),
			severity: broken, text: "has container main that exited with code 128 (StartError): no such file", log: "main",
		},
		"its own last message is not quoted": {
			policy: "Never", status: main("{terminated: {exitCode: 1, reason: Error, message: ter2}}"),
			severity: broken, text: "has container main that exited with code 1 (Error)", log: "main",
		},
		"a readiness probe fails": {
			status:   both(running, running),
			warnings: []corev1.Event{warning("Unhealthy", "main", "Readiness probe failed: 503")},
			severity: delayed, text: "has container main running but not ready: Readiness probe failed: 503", log: "main",
		},
		"a container that has recovered is not to blame": {
			status:   both(running+", ready: true, lastState: "+exited(1, 1, "Error"), running),
			severity: starting, text: "has container main running but not ready", log: "main",
		},
		"a readiness gate": {
			status:   `conditions: [{type: Ready, status: "False", message: a gate is shut}], ` + main(running+", ready: true"),
			severity: starting, text: "is not ready: a gate is shut",
		},
		"an init container runs beside a sidecar": {
			status:   main(waitsFor("PodInitializing", "")) + ", initContainerStatuses: [{name: proxy, ready: true, state: " + running + "}, {name: setup, state: " + running + "}]",
			severity: starting, text: "has init container setup still running", log: "setup",
		},
		"an init container has passed at its second try": {
			status:   main(running) + ", initContainerStatuses: [{name: setup, state: " + exited(0, 9, "Completed") + ", lastState: " + exited(1, 1, "Error") + "}]",
			severity: starting, text: "has container main running but not ready", log: "main",
		},
		"an init container fails, and the sidecar is killed": {
			policy: "Never", status: "phase: Failed, " + main(waitsFor("PodInitializing", "")) +
				", initContainerStatuses: [{name: proxy, state: " + exited(1, 1, "Error") + "}, {name: setup, state: " + exited(2, 1, "Error") + "}]",
			severity: broken, text: "has init container setup that exited with code 2 (Error)", log: "setup",
		},
		"a sidecar is killed in the same second": {
			policy: "Never", status: main(exited(3, 1, "Error")) + sidecar(exited(1, 1, "Error")+", restartCount: 1"),
			severity: broken, text: "has container main that exited with code 3 (Error)", log: "main",
		},
		"a sidecar keeps the rest from starting": {
			policy: "Never", status: main(waitsFor("PodInitializing", "")) + sidecar(looping+", lastState: "+exited(1, 1, "Error")),
			severity: broken, text: "has container proxy in CrashLoopBackOff, after it exited with code 1 (Error)", log: "proxy-1",
		},
		"an ordinary sidecar fails later": {
			policy: "Never", status: both(exited(1, 2, "Error"), exited(137, 1, "OOMKilled")),
			severity: broken, text: "has container main that exited with code 137 (OOMKilled)", log: "main",
		},
		"or is killed in the same second": {
			policy: "Never", status: both(exited(143, 1, "Error"), exited(3, 1, "Error")),
			severity: broken, text: "has container main that exited with code 3 (Error)", log: "main",
		},
		"or fails first": {
			policy: "Never", status: both(exited(1, 1, "Error"), exited(3, 2, "Error")),
			severity: broken, text: "has container helper that exited with code 1 (Error)", log: "helper",
		},
		"or never ends": {
			policy: "Never", status: both(running, exited(0, 2, "Completed")),
			severity: working, text: "has container helper still running", log: "helper",
		},
		"of two that keep failing, the one that has done so longer": {
			status:   both(looping+", restartCount: 1, lastState: "+exited(137, 1, "Error"), looping+", restartCount: 4, lastState: "+exited(3, 9, "Error")),
			severity: broken, text: "has container main in CrashLoopBackOff, after it exited with code 3 (Error)", log: "main-1",
		},
		"a hook hangs": {
			policy: "Never", status: ready + main(running+", ready: true") + sidecar(running+", ready: true"),
			severity: working, text: "has container main still running", log: "main",
		},
		"its deadline kills it": {
			policy: "Never", metadata: deletedAt10, status: "phase: Failed, " + main(exited(137, 12, "Error")),
			severity: working, text: "has container main still running", log: "main",
		},
		"it had failed before that": {
			policy: "Never", metadata: deletedAt10, status: both(exited(137, 12, "Error"), exited(3, 9, "Error")),
			severity: broken, text: "has container main that exited with code 3 (Error)", log: "main",
		},
		"a retry runs, and counts as ready": {
			policy: "OnFailure", status: ready + main(running+", ready: true, lastState: "+exited(3, 1, "Error")),
			severity: broken, text: "has container main that exited with code 3 (Error)", log: "main-1",
		},
		"the retry is killed": {
			policy: "OnFailure", metadata: deletedAt10, status: main(exited(143, 10, "Error") + ", lastState: " + exited(3, 9, "Error")),
			severity: broken, text: "has container main that exited with code 3 (Error)", log: "main-1",
		},
		"an eviction": {
			policy: "Never", status: "phase: Failed, reason: Evicted, message: low on disk, " + both(exited(137, 1, "Error"), exited(137, 1, "Error")),
			severity: broken, text: "has failed: Evicted: low on disk", log: "helper",
		},
	} {
		var pod corev1.Pod
		require.NoError(t, yaml.UnmarshalStrict(fmt.Appendf(nil, `{metadata: {%s}, status: {%s}, spec: {restartPolicy: %q,
initContainers: [{name: proxy, restartPolicy: Always}, {name: setup}], containers: [{name: helper}, {name: main}]}}`, c.metadata, c.status, c.policy), &pod), name)
		got := holdupOf(&pod, c.warnings)
		if got.previous {
			got.container += "-1"
		}
		assert.Equal(t, []any{c.severity, c.text, c.log}, []any{got.severity, sentence(got.text, got.message), got.container}, name)
	}
}
