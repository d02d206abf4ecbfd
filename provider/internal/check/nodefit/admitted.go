package nodefit

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// defaultTolerations is the annotation by which the PodTolerationRestriction plugin gives tolerations to a namespace's pods.
const defaultTolerations = "scheduler.alpha.kubernetes.io/defaultTolerations"

// Admitted returns a pod with what admission adds from its RuntimeClass, and from the annotations of its namespace.
func Admitted(pod *corev1.Pod, class nodev1.RuntimeClass, namespace map[string]string) *corev1.Pod {
	pod = pod.DeepCopy()
	if class.Overhead != nil {
		pod.Spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, class.Scheduling.NodeSelector)
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, class.Scheduling.Tolerations...)
	}
	var tolerations []corev1.Toleration
	if json.Unmarshal([]byte(namespace[defaultTolerations]), &tolerations) == nil {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, tolerations...)
	}
	return pod
}
