package ready

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// podsOf returns the pods that a workload owns at the revision that it wants. A Pod is its own.
func podsOf(ctx context.Context, cluster *kube.Client, live *unstructured.Unstructured) ([]*corev1.Pod, error) {
	kind := object.KeyOf(live).GroupKind
	if kind == object.Pod {
		pod, err := asPod(live)
		if err != nil {
			return nil, err
		}
		return []*corev1.Pod{pod}, nil
	}
	selector := object.PodSelector(live)
	if selector == nil {
		return nil, nil
	}
	options := metav1.ListOptions{LabelSelector: selector.String()}
	owners := []types.UID{live.GetUID()}
	// A custom kind may work through ReplicaSets too.
	if kind == object.Deployment || object.TemplatePath(kind) == nil {
		sets, err := cluster.Metadata.Resource(appsv1.SchemeGroupVersion.WithResource("replicasets")).Namespace(live.GetNamespace()).List(ctx, options)
		if err != nil {
			return nil, err
		}
		for _, set := range sets.Items {
			if metav1.IsControlledBy(&set, live) && set.Annotations[revisionAnnotation] == live.GetAnnotations()[revisionAnnotation] {
				owners = append(owners, set.UID)
			}
		}
	}
	list, err := cluster.Typed.CoreV1().Pods(live.GetNamespace()).List(ctx, options)
	if err != nil {
		return nil, err
	}
	var pods []*corev1.Pod
	for _, pod := range list.Items {
		if owner := metav1.GetControllerOf(&pod); owner != nil && slices.Contains(owners, owner.UID) && isWanted(live, &pod) {
			pods = append(pods, &pod)
		}
	}
	if kind == object.Job || len(pods) == 0 {
		return pods, nil
	}
	// A pod that was evicted, or that its node refused, stays around after another has taken its place.
	newest := byAge(pods)[len(pods)-1]
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed && pod != newest }), nil
}

// revisionAnnotation is the same on a Deployment and on its present ReplicaSet.
const revisionAnnotation = "deployment.kubernetes.io/revision"

func asPod(live *unstructured.Unstructured) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	return pod, runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, pod)
}

// isWanted reports whether one of a workload's own pods is of the revision that it wants.
func isWanted(workload *unstructured.Unstructured, pod *corev1.Pod) bool {
	kind := object.KeyOf(workload).GroupKind
	switch {
	case kind == object.Job:
		return true
	case pod.DeletionTimestamp != nil:
		// Another takes its place.
		return false
	case object.TemplatePath(kind) != nil && !Observed(workload).Done:
		// The revision that the workload names is still the last one.
		return false
	case kind == object.StatefulSet:
		ordinal, _ := strconv.ParseInt(pod.Name[strings.LastIndex(pod.Name, "-")+1:], 10, 64)
		isHeldBack := ordinal-count(workload, "spec", "ordinals", "start") < count(workload, "spec", "updateStrategy", "rollingUpdate", "partition")
		return isHeldBack || pod.Labels[appsv1.StatefulSetRevisionLabel] == object.Field[string](workload.Object, "status", "updateRevision")
	case kind == object.DaemonSet:
		// After a return to an earlier template, its pods are wanted again under their old generation.
		allAreUpdated := count(workload, "status", "updatedNumberScheduled") == count(workload, "status", "currentNumberScheduled")
		return allAreUpdated || pod.Labels["pod-template-generation"] == workload.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
	}
	return true
}

// mostTelling returns the pod whose holdup says most, or nil if none has one. Of those that have failed that is the newest,
// and of others the one that has been at it longest.
func mostTelling(pods []*corev1.Pod) (chosen *corev1.Pod, held holdup) {
	for _, pod := range byAge(pods) {
		h := holdupOf(pod, nil)
		if h.severity > held.severity || h.severity == broken {
			chosen = pod
			held = h
		}
	}
	return chosen, held
}

// byAge returns the pods with the oldest first.
func byAge(pods []*corev1.Pod) []*corev1.Pod {
	return slices.SortedFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}
