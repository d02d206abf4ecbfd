package nodefit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// transientTaints start the keys with which Kubernetes and its autoscalers mark a node that is starting, cordoned, unwell or leaving.
var transientTaints = []string{
	"node.kubernetes.io/",
	"node.cloudprovider.kubernetes.io/",
	"readiness.k8s.io/",
	"ToBeDeletedByClusterAutoscaler",
	"startup-taint.cluster-autoscaler.kubernetes.io/",
	"status-taint.cluster-autoscaler.kubernetes.io/",
	"karpenter.sh/",
}

// barring returns the lasting taints that keep a pod off a node.
func barring(pod *corev1.Pod, node *corev1.Node) []corev1.Taint {
	// Network and storage agents hold a new node back with taints of their own, which can't be told from those that stay.
	if slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return isTransient(taint) || !repels(taint, pod) || tolerates(pod, taint)
	})
}

func isTransient(taint corev1.Taint) bool {
	return slices.ContainsFunc(transientTaints, func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) })
}

// repels minds that a pod which names its node never meets the scheduler.
func repels(taint corev1.Taint, pod *corev1.Pod) bool {
	return taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && pod.Spec.NodeName == ""
}

func tolerates(pod *corev1.Pod, taint corev1.Taint) bool {
	// Managed clusters run the ExtendedResourceToleration plugin, by which a request for a GPU tolerates the taint of that name.
	_, isRequested := requestsOf(pod)[corev1.ResourceName(taint.Key)]
	// The zero logger discards.
	return isRequested || scheduling.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, true)
}

func isTolerated(pod *corev1.Pod, node *corev1.Node) bool { return len(barring(pod, node)) == 0 }

func explainTaints(pod *corev1.Pod, nodes []*corev1.Node) string {
	var taints []string
	for _, node := range nodes {
		for _, taint := range barring(pod, node) {
			taints = append(taints, taint.ToString())
		}
	}
	slices.Sort(taints)
	return "each has a taint that it doesn't tolerate: " + log.Some(slices.Compact(taints), 3)
}
