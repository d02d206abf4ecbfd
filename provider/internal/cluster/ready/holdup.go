package ready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// severity says how much a holdup tells about why a wait drags on. It is zero if there is none.
type severity int

const (
	// working is a container that runs to its end, and has not got there.
	working severity = iota + 1
	// starting is a step that every pod goes through.
	starting
	// delayed is a complaint that a healthy pod may also have for a while, such as a failing probe.
	delayed
	// broken is a failure, though Kubernetes may yet get past it.
	broken
)

// holdup is what keeps a pod from being ready, or from finishing.
type holdup struct {
	severity severity
	// cause stays the same while the kubelet goes from an attempt to its back-off and on to the next.
	cause string
	// text follows the pod's name.
	text string
	// message is the kubelet's, and follows text. isOutput says that it may hold what a container has printed.
	message  string
	isOutput bool
	// container is the one whose log may say more, and previous says that it is the log of its last run.
	container string
	previous  bool
}

// container is one of a pod's, with its status.
type container struct {
	corev1.ContainerStatus
	isInit, isSidecar bool
}

func (c container) String() string {
	if c.isInit && !c.isSidecar {
		return "init container " + c.Name
	}
	return "container " + c.Name
}

// hasNeverRun reports a container that has printed nothing, since its image or its configuration can't be had.
func (c container) hasNeverRun() bool {
	wasCreated := c.ContainerID != "" || c.LastTerminationState.Terminated != nil
	return cannotStart(c) && !wasCreated
}

func (c container) isSubjectOf(event corev1.Event) bool {
	return strings.HasSuffix(event.InvolvedObject.FieldPath, "{"+c.Name+"}")
}

// latest returns the last of a container's events with some reason, or an empty one.
func (c container) latest(reason string, events []corev1.Event) corev1.Event {
	for _, event := range slices.Backward(events) {
		if event.Reason == reason && c.isSubjectOf(event) {
			return event
		}
	}
	return corev1.Event{}
}

// holdupOf decides what holds a pod up, from its status and its warnings, of which the latest is last.
func holdupOf(pod *corev1.Pod, warnings []corev1.Event) holdup {
	isServing := !runsToItsEnd(pod) && podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
	if isServing || pod.Status.Phase == corev1.PodSucceeded {
		return holdup{}
	}
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return holdup{severity: delayed, cause: "scheduling", text: sentence("is unschedulable", scheduled.Message)}
	}
	containers := containersOf(pod)
	// An eviction or the pod's own deadline kills every container, and none of them is to blame.
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return holdup{severity: broken, cause: pod.Status.Reason, text: sentence("has failed", pod.Status.Reason, pod.Status.Message), container: activeContainer(pod)}
	}
	if i := slices.IndexFunc(containers, cannotStart); i >= 0 {
		c := containers[i]
		text := fmt.Sprintf("has %s in %s", c, c.State.Waiting.Reason)
		return holdup{severity: broken, cause: "start of " + c.Name, text: text, message: c.State.Waiting.Message, isOutput: !c.hasNeverRun()}
	}
	if crashes := crashesOf(pod, containers); len(crashes) > 0 {
		return slices.MinFunc(crashes, byBlame).holdup(pod, warnings)
	}
	return progressOf(pod, containers, warnings)
}

// progressOf is the holdup of a pod in which nothing has failed.
func progressOf(pod *corev1.Pod, containers []container, warnings []corev1.Event) holdup {
	var running []container
	for _, c := range containers {
		if c.State.Running != nil || c.State.Terminated != nil && wasStopped(pod, c.State.Terminated) {
			running = append(running, c)
		}
	}
	for _, c := range running {
		if probe := c.latest(probeFailed, warnings).Message; !c.Ready && probe != "" {
			text := fmt.Sprintf("has %s running but not ready", c)
			return holdup{severity: delayed, cause: "probe of " + c.Name, text: text, message: probe, isOutput: true, container: c.Name}
		}
	}
	if len(running) == 0 {
		// The kubelet reports a volume that won't mount, or a sandbox without a network, only in events.
		isPastThat := podCondition(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue
		for _, event := range slices.Backward(warnings) {
			isAboutSetup := event.Reason != "FailedScheduling" && event.InvolvedObject.FieldPath == ""
			if isAboutSetup && !isPastThat {
				return holdup{severity: delayed, cause: event.Reason, text: sentence("can't start", event.Reason), message: event.Message}
			}
		}
		return holdup{severity: starting, text: "is " + string(cmp.Or(pod.Status.Phase, corev1.PodPending))}
	}
	active := activeContainer(pod)
	c := running[max(0, slices.IndexFunc(running, func(c container) bool { return c.Name == active }))]
	unready := slices.IndexFunc(running, func(c container) bool { return !c.Ready })
	switch {
	case c.isInit && !c.isSidecar:
		return holdup{severity: starting, text: fmt.Sprintf("has %s still running", c), container: c.Name}
	case runsToItsEnd(pod) && !c.isSidecar:
		return holdup{severity: working, text: fmt.Sprintf("has %s still running", c), container: c.Name}
	case unready >= 0:
		return holdup{severity: starting, text: fmt.Sprintf("has %s running but not ready", running[unready]), container: running[unready].Name}
	}
	// A readiness gate, or a node that has gone quiet.
	return holdup{severity: starting, text: sentence("is not ready", podCondition(pod, corev1.PodReady).Message)}
}

// activeContainer names the one that does the work now: the first that runs, with a sidecar only as a last resort.
func activeContainer(pod *corev1.Pod) (name string) {
	if len(pod.Spec.Containers) > 0 {
		name = pod.Spec.Containers[0].Name
	}
	for _, c := range containersOf(pod) {
		if c.State.Running == nil {
			continue
		}
		if name = c.Name; !c.isInit {
			break
		}
	}
	return name
}

func runsToItsEnd(pod *corev1.Pod) bool {
	return pod.Spec.RestartPolicy == corev1.RestartPolicyNever || pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
}

// containersOf returns those that have a status, in the order in which they start.
func containersOf(pod *corev1.Pod) (containers []container) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if at := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name }); at >= 0 {
			c := container{ContainerStatus: statuses[at], isInit: i < len(pod.Spec.InitContainers)}
			c.isSidecar = c.isInit && spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
			containers = append(containers, c)
		}
	}
	return containers
}

// The kubelet's reasons for a container that waits, and for an event.
const (
	crashLoop   = "CrashLoopBackOff"
	probeFailed = "Unhealthy"
	backOff     = "BackOff"
	killing     = "Killing"
)

func cannotStart(c container) bool {
	return c.State.Waiting != nil && !slices.Contains([]string{"", "PodInitializing", "ContainerCreating", crashLoop}, c.State.Waiting.Reason)
}

func podCondition(pod *corev1.Pod, name corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == name {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// sentence joins the parts that aren't empty.
func sentence(parts ...string) string {
	for i, part := range parts {
		parts[i] = strings.TrimRight(part, ": \n")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
