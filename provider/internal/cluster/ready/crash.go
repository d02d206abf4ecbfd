package ready

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// crash is the latest run of a container that ended when it should not have.
type crash struct {
	container
	exit *corev1.ContainerStateTerminated
}

func crashesOf(pod *corev1.Pod, containers []container) (crashes []crash) {
	for _, c := range containers {
		exit := c.State.Terminated
		if exit == nil || wasStopped(pod, exit) {
			exit = c.LastTerminationState.Terminated
		}
		mustKeepRunning := c.isSidecar || !c.isInit && !runsToItsEnd(pod)
		switch {
		case exit == nil || exit.Reason == unknownExit:
		case mustKeepRunning && c.Ready:
			// It has recovered.
		case c.isSidecar && hasEnded(pod, containers):
			// The kubelet stops a sidecar once the others have ended, and its exit code counts for nothing.
		case mustKeepRunning || exit.ExitCode != 0:
			crashes = append(crashes, crash{c, exit})
		}
	}
	return crashes
}

// hasEnded reports a pod whose work is over, which its phase shows only once its sidecars have stopped too.
func hasEnded(pod *corev1.Pod, containers []container) bool {
	isAtWork := func(c container) bool { return !c.isInit && c.State.Terminated == nil }
	return pod.Status.Phase == corev1.PodFailed || pod.Spec.RestartPolicy == corev1.RestartPolicyNever && !slices.ContainsFunc(containers, isAtWork)
}

// unknownExit is what the kubelet makes up for a container that it can't find.
const unknownExit = "ContainerStatusUnknown"

// wasStopped reports an exit that the pod's deletion brought about.
func wasStopped(pod *corev1.Pod, exit *corev1.ContainerStateTerminated) bool {
	if pod.DeletionTimestamp == nil || exit.Reason == unknownExit {
		return false
	}
	deleted := pod.DeletionTimestamp.Time
	if grace := pod.DeletionGracePeriodSeconds; grace != nil {
		deleted = deleted.Add(-time.Duration(*grace) * time.Second)
	}
	return !exit.FinishedAt.Time.Before(deleted)
}

// byBlame puts first the container that failed first. A status has only the latest exit, so of two that keep failing it is
// the one that has failed more often. Times are in whole seconds, and within one a kill is taken to follow a failure.
func byBlame(a, b crash) int {
	killed := func(c crash) int {
		const sigkill, sigterm = 137, 143
		if c.exit.Reason != "OOMKilled" && slices.Contains([]int32{0, sigkill, sigterm}, c.exit.ExitCode) {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(b.RestartCount, a.RestartCount), a.exit.FinishedAt.Compare(b.exit.FinishedAt.Time), cmp.Compare(killed(a), killed(b)))
}

func (c crash) holdup(pod *corev1.Pod, warnings []corev1.Event) holdup {
	exited := fmt.Sprintf("exited with code %d (%s)", c.exit.ExitCode, cmp.Or(c.exit.Reason, "Error"))
	text := fmt.Sprintf("has %s that %s", c.container, exited)
	if c.State.Waiting != nil && c.State.Waiting.Reason == crashLoop {
		text = fmt.Sprintf("has %s in %s, after it %s", c.container, crashLoop, exited)
	}
	h := holdup{severity: broken, cause: "exit of " + c.Name, text: text, container: c.Name, previous: c.exit != c.State.Terminated}
	switch kill := c.latest(killing, warnings); {
	case c.exit.Reason == "StartError" || c.exit.Reason == "ContainerCannotRun":
		// Any other exit's message is the container's own, which may be a piece of its log that was cut inside a secret.
		h.message = c.exit.Message
		h.isOutput = true
	case !runsToItsEnd(pod) && !lastSeen(kill).Before(c.exit.StartedAt.Time):
		// It says which probe has failed. The pod of a Job may have been killed since, by its deletion.
		h.message = kill.Message
	}
	return h
}
