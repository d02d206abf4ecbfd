package ready

import (
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Anticipate lets a Job's trail end as soon as a pod has settled its success, which the Job controller takes up to a
// second to note. If the pods can't be watched, the trail goes by the Job alone.
func (t *Trail) Anticipate(ctx context.Context, cluster *kube.Client) {
	job := t.latest()
	selector := object.PodSelector(job)
	if !needsOnePod(job) || selector == nil {
		return
	}
	pods, err := cluster.Typed.CoreV1().Pods(job.GetNamespace()).Watch(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return
	}
	defer pods.Stop()
	for event := range pods.ResultChan() {
		if pod, ok := event.Object.(*corev1.Pod); ok && t.notePod(pod) {
			return
		}
	}
}

// notePod reports whether the trail has ended, by this sighting or before it.
func (t *Trail) notePod(pod *corev1.Pod) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended() && isForegone(t.last, pod) {
		t.foregone = true
		t.announce()
	}
	return t.ended()
}

// needsOnePod reports a Job of Kubernetes' own controller that runs one pod at a time, and is complete once one has succeeded.
// A deadline may still fail it after that.
func needsOnePod(job *unstructured.Unstructured) bool {
	manager := object.Field[string](job.Object, "spec", "managedBy")
	return job.GroupVersionKind().GroupKind() == object.Job && (manager == "" || manager == batchv1.JobControllerName) &&
		count(job, "spec", "parallelism") == 1 && count(job, "spec", "completions") <= 1 &&
		object.Field[any](job.Object, "spec", "activeDeadlineSeconds") == nil
}

// isForegone reports whether a pod leaves the Job controller no choice but to complete the Job.
// Restarts may have used up the backoff limit, and a pod that is told to stop may exit with 0.
func isForegone(job *unstructured.Unstructured, pod *corev1.Pod) bool {
	restarted := func(status corev1.ContainerStatus) bool { return status.RestartCount > 0 }
	return needsOnePod(job) && object.Condition(job.Object, string(batchv1.JobFailureTarget))["status"] != "True" &&
		metav1.IsControlledBy(pod, job) && pod.Status.Phase == corev1.PodSucceeded && pod.DeletionTimestamp == nil &&
		!slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), restarted)
}
