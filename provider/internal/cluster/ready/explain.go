package ready

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	diagnosisTime = 5 * time.Second
	logLines      = 10
	eventCount    = 3
)

// waitError keeps the cause of a wait's end for errors.Is, and reads as the list of objects.
type waitError struct {
	text  string
	cause error
}

func (e *waitError) Error() string { return e.text }
func (e *waitError) Unwrap() error { return e.cause }

// explain builds the error for the objects that are still open. A nil cause means that one of them failed.
func (w Wait) explain(ctx context.Context, open map[object.Key]observation, cause error) error {
	if cause == nil {
		maps.DeleteFunc(open, func(_ object.Key, s observation) bool { return !s.status.Failed })
	}
	if len(open) == 0 {
		return nil
	}
	suffix := ""
	if errors.Is(cause, ErrTimeout) && ctx.Err() == nil {
		suffix = " after " + w.Timeout.String()
	}
	// After Ctrl-C there is no time to ask the cluster why. After a deadline there is.
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTime)
	defer cancel()
	keys := slices.SortedFunc(maps.Keys(open), object.Compare)
	lines := make([]string, len(keys))
	for i, key := range keys {
		lines[i] = fmt.Sprintf("%s is not %s%s: %s", key, w.Goal, suffix, open[key].status.Reason)
	}
	_ = kube.Each(asking, keys, func(i int, key object.Key) error {
		switch live := open[key].live; {
		case live == nil || interrupted:
		case w.Goal != "gone":
			lines[i] += diagnose(asking, w.Cluster, live)
		case key.GroupKind == object.Namespace:
			lines[i] += obstacles(asking, w.Cluster, key.Name)
		case key.GroupKind == object.Pod:
			lines[i] += lingeringPod(asking, w.Cluster, key)
		}
		return nil
	})
	if ctx.Err() != nil {
		lines = slices.Insert(lines, 0, cause.Error())
	}
	return &waitError{text: strings.Join(lines, "\n"), cause: cause}
}

// obstacles quotes what Kubernetes says is holding up a namespace's deletion.
func obstacles(ctx context.Context, cluster *kube.Client, name string) string {
	namespace, err := cluster.Typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return ""
	}
	var text string
	for _, condition := range namespace.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			text += fmt.Sprintf("\n  %s: %s", condition.Type, condition.Message)
		}
	}
	return text
}

// diagnose says what is wrong with an object's pods, with their events and last log lines. It may say nothing.
func diagnose(ctx context.Context, cluster *kube.Client, live *unstructured.Unstructured) string {
	pods, _ := podsOf(ctx, cluster, live)
	for _, pod := range pods {
		if reason, container, previous := trouble(&pod); reason != "" {
			secrets := secretsOf(ctx, cluster, &pod)
			text := fmt.Sprintf(": pod %s %s", pod.Name, reason) + events(ctx, cluster, pod.Namespace, pod.UID)
			if container != "" {
				text += logs(ctx, cluster, &pod, secrets, container, previous)
			}
			return text
		}
	}
	return events(ctx, cluster, live.GetNamespace(), live.GetUID())
}

// Logs returns the last log lines of a Job's or a Pod's containers.
func Logs(ctx context.Context, cluster *kube.Client, live *unstructured.Unstructured) string {
	var text string
	pods, _ := podsOf(ctx, cluster, live)
	for _, pod := range pods {
		secrets := secretsOf(ctx, cluster, &pod)
		for _, container := range pod.Spec.Containers {
			text += logs(ctx, cluster, &pod, secrets, container.Name, false)
		}
	}
	return text
}

// podsOf returns a workload's pods, the newest first.
func podsOf(ctx context.Context, cluster *kube.Client, live *unstructured.Unstructured) ([]corev1.Pod, error) {
	if live.GroupVersionKind().GroupKind() == object.Pod {
		var pod corev1.Pod
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &pod); err != nil {
			return nil, err
		}
		return []corev1.Pod{pod}, nil
	}
	selector := object.PodSelector(live)
	if selector == nil {
		return nil, nil
	}
	list, err := cluster.Typed.CoreV1().Pods(live.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(list.Items, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	return list.Items, nil
}

// trouble says why a pod is not ready, and which container's log, of this run or the previous one, may say more.
func trouble(pod *corev1.Pod) (reason, container string, previous bool) {
	ready := pod.Status.Phase == corev1.PodSucceeded
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "is unschedulable: " + condition.Message, "", false
		}
		ready = ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	}
	if ready {
		return "", "", false
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch state := status.State; {
		case state.Waiting != nil && state.Waiting.Reason != "PodInitializing":
			reason = strings.TrimSuffix(fmt.Sprintf("has container %s in %s: %s", status.Name, state.Waiting.Reason, state.Waiting.Message), ": ")
			if status.RestartCount > 0 || state.Waiting.Reason == "CrashLoopBackOff" {
				return reason, status.Name, true
			}
			return reason, "", false
		case state.Terminated != nil && state.Terminated.ExitCode != 0:
			return fmt.Sprintf("has container %s that exited with code %d (%s)", status.Name, state.Terminated.ExitCode, state.Terminated.Reason), status.Name, false
		case state.Running != nil && !status.Ready:
			return fmt.Sprintf("has container %s running but not ready", status.Name), status.Name, false
		}
	}
	return "is " + string(pod.Status.Phase), "", false
}

func events(ctx context.Context, cluster *kube.Client, namespace string, uid types.UID) string {
	selector := fields.Set{"involvedObject.uid": string(uid), "type": corev1.EventTypeWarning}
	list, err := cluster.Typed.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil {
		return ""
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	var text string
	for _, event := range list.Items[max(0, len(list.Items)-eventCount):] {
		text += fmt.Sprintf("\n  event: %s: %s", event.Reason, event.Message)
	}
	return text
}

func logs(ctx context.Context, cluster *kube.Client, pod *corev1.Pod, secrets *podSecrets, container string, previous bool) string {
	if secrets.unread != nil {
		return fmt.Sprintf("\n  the log of container %s is not shown: %v", container, secrets.unread)
	}
	log, err := tail(ctx, cluster, pod, secrets, container, previous)
	if err != nil {
		if previous {
			return logs(ctx, cluster, pod, secrets, container, false)
		}
		return ""
	}
	var text string
	for line := range strings.Lines(log) {
		text += "\n  log: " + strings.TrimRight(line, "\r\n")
	}
	return text
}
