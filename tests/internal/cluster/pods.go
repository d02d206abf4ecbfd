package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Annotations on a pod or pod template. Without them a pod is ready at once, or completes at once if its restart
// policy is not Always.
const (
	// PodAnnotation scripts a pod until Release frees it. Its value is one of:
	//
	//	held        runs, but is neither ready nor complete
	//	5s          the same, for that long from its creation
	//	fail        exits with code 1; like crash-loop if its restart policy is not Never
	//	crash-loop  is in CrashLoopBackOff, with an event
	//	image-pull  is in ImagePullBackOff, with events
	PodAnnotation = "test.helmchain.dev/pod"
	// LogAnnotation holds the log of each of a pod's containers.
	LogAnnotation = "test.helmchain.dev/log"
	// DefaultLog is the log of a pod that has no LogAnnotation.
	DefaultLog = "starting"

	releasedAnnotation = "test.helmchain.dev/released"
)

// Release frees the scripted pods of a namespace whose names start with prefix, now and in future: they become ready
// or complete. A pod that has already failed for good stays failed.
func (c *Cluster) Release(namespace, prefix string) { c.releases.set(namespace+"/"+prefix, true) }

// Hold undoes a Release with the same arguments, for pods created from now on.
func (c *Cluster) Hold(namespace, prefix string) { c.releases.set(namespace+"/"+prefix, false) }

// releases holds the released "namespace/prefix" pairs.
type releases struct {
	mu       sync.Mutex
	prefixes []string
}

func (r *releases) set(prefix string, released bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.prefixes = slices.DeleteFunc(r.prefixes, func(p string) bool { return p == prefix })
	if released {
		r.prefixes = append(r.prefixes, prefix)
	}
}

func (r *releases) cover(pod *corev1.Pod) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.prefixes, func(p string) bool { return strings.HasPrefix(pod.Namespace+"/"+pod.Name, p) })
}

// playPod gives a scripted pod its status, and hands it over to kwok when its time has come.
func (c *Cluster) playPod(ctx context.Context, pod *corev1.Pod) error {
	script, scripted := pod.Annotations[PodAnnotation]
	if !scripted || pod.Annotations[releasedAnnotation] != "" || pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil {
		return nil
	}
	pods := c.Client.CoreV1().Pods(pod.Namespace)
	delay, err := time.ParseDuration(script)
	slow := err == nil
	// Timestamps are rounded down to seconds, and a slow pod must never be early.
	if c.releases.cover(pod) || slow && time.Since(pod.CreationTimestamp.Time) >= delay+time.Second {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, releasedAnnotation)
		_, err := pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "kubelet"})
		return err
	}
	if pod.Status.StartTime != nil {
		return nil
	}
	if slow {
		script = "held"
	}
	pod = pod.DeepCopy()
	for i, warning := range scriptStatus(pod, script) {
		warning.ObjectMeta = metav1.ObjectMeta{Name: fmt.Sprintf("%s.%d", pod.UID, i)}
		_, err := c.Client.CoreV1().Events(pod.Namespace).Create(ctx, warning, metav1.CreateOptions{})
		if err := ignoreExists(err); err != nil {
			return err
		}
	}
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{FieldManager: "kubelet"})
	return err
}

// scriptStatus sets the status that a kubelet would, and returns the events that it would record.
func scriptStatus(pod *corev1.Pod, script string) (warnings []*corev1.Event) {
	now := metav1.Now()
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	for _, condition := range []corev1.PodConditionType{corev1.ContainersReady, corev1.PodReady} {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: condition, Status: corev1.ConditionFalse, Reason: "ContainersNotReady", LastTransitionTime: now,
		})
	}
	exited := &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", StartedAt: now, FinishedAt: now}
	for _, container := range pod.Spec.Containers {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		switch {
		case script == "held":
			status.State.Running = &corev1.ContainerStateRunning{StartedAt: now}
		case script == "fail" && pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
			pod.Status.Phase, status.State.Terminated = corev1.PodFailed, exited
		case script == "fail" || script == "crash-loop":
			// More restarts than a Job allows by default, so that one with the policy OnFailure fails.
			status.RestartCount, status.LastTerminationState.Terminated = 7, exited
			message := fmt.Sprintf("restarting failed container %s in pod %s", container.Name, pod.Name)
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off 5m0s " + message}
			warnings = append(warnings, warning(pod, "BackOff", "Back-off "+message))
		case script == "image-pull":
			pod.Status.Phase = corev1.PodPending
			status.State.Waiting = &corev1.ContainerStateWaiting{
				Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", container.Image),
			}
			warnings = append(warnings,
				warning(pod, "Failed", fmt.Sprintf("Failed to pull image %q: manifest unknown", container.Image)),
				warning(pod, "Failed", "Error: ImagePullBackOff"))
		default:
			pod.Status.Phase = corev1.PodPending
			status.State.Waiting = &corev1.ContainerStateWaiting{
				Reason: "UnknownScript", Message: fmt.Sprintf("the test cluster knows no %s: %q", PodAnnotation, script),
			}
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	return warnings
}

func warning(pod *corev1.Pod, reason, message string) *corev1.Event {
	now := metav1.Now()
	return &corev1.Event{
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
		Source: corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		Count:  1, FirstTimestamp: now, LastTimestamp: now,
	}
}
