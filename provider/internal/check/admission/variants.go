package admission

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// filledIn returns a pod with the safest value in each field of a securityContext that it leaves open.
func filledIn(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	ofPod := cmp.Or(pod.Spec.SecurityContext, &corev1.PodSecurityContext{})
	ofPod.RunAsNonRoot = cmp.Or(ofPod.RunAsNonRoot, new(true))
	ofPod.SeccompProfile = cmp.Or(ofPod.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	pod.Spec.SecurityContext = ofPod
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			own := cmp.Or(containers[i].SecurityContext, &corev1.SecurityContext{})
			own.AllowPrivilegeEscalation = cmp.Or(own.AllowPrivilegeEscalation, new(false))
			own.Capabilities = cmp.Or(own.Capabilities, &corev1.Capabilities{})
			own.Capabilities.Drop = append(own.Capabilities.Drop, "ALL")
			containers[i].SecurityContext = own
		}
	}
	return pod
}

// bare returns a pod that asks for nothing but its account and its images.
func bare(pod *corev1.Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: corev1.PodSpec{
		ServiceAccountName: pod.Spec.ServiceAccountName,
		InitContainers:     imagesOnly(pod.Spec.InitContainers),
		Containers:         imagesOnly(pod.Spec.Containers),
	}}
}

func imagesOnly(containers []corev1.Container) (stripped []corev1.Container) {
	for _, container := range containers {
		stripped = append(stripped, corev1.Container{Name: container.Name, Image: container.Image})
	}
	return stripped
}

// pauseImage is the one that every node runs. A dry run pulls nothing.
const pauseImage = "registry.k8s.io/pause:3.10"

// HarmlessLike returns pods that webhooks pick as they pick this one, and that give them little to object to: one with its
// images and resources, and one with neither.
func HarmlessLike(o object.Object) []object.Object {
	typed, _ := validate.Typed(o)
	pod, ok := typed.(*corev1.Pod)
	if !ok {
		return nil
	}
	alike := filledIn(bare(pod))
	alike.Spec.InitContainers = nil
	plain := alike.DeepCopy()
	for i, container := range pod.Spec.Containers {
		alike.Spec.Containers[i].Resources = corev1.ResourceRequirements{Requests: container.Resources.Requests, Limits: container.Resources.Limits}
		plain.Spec.Containers[i].Image = pauseImage
	}
	return []object.Object{withSpecOf(alike, o), withSpecOf(plain, o)}
}

func withSpecOf(pod *corev1.Pod, o object.Object) object.Object {
	content := maps.Clone(o.Object)
	content["spec"], _ = runtime.DefaultUnstructuredConverter.ToUnstructured(&pod.Spec) // A pod's spec always converts.
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}
