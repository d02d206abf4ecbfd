package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/storage/volume"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/builtin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// limitRanges returns those that apply. A pod meets them only once, since its resources can't be updated.
func limitRanges(r *request) []*corev1.LimitRange {
	if r.Kind() == object.VolumeClaim || r.isNewPod() {
		return list[corev1.LimitRange](r, object.LimitRange, r.GetNamespace())
	}
	return nil
}

func limitsKey(limits *corev1.LimitRange) object.Key {
	return object.Key{GroupKind: object.LimitRange, Namespace: limits.Namespace, Name: limits.Name}
}

func setLimits(r *request) {
	for _, limits := range limitRanges(r) {
		pod, ok := r.typed().(*corev1.Pod)
		if !ok {
			return
		}
		before := pod.Spec.DeepCopy()
		if builtin.SetLimits(pod, limits) != nil || equality.Semantic.DeepEqual(before, &pod.Spec) {
			continue
		}
		if content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod); err == nil {
			r.current.Unstructured = &unstructured.Unstructured{Object: content}
			r.current.SetGroupVersionKind(r.GroupVersionKind())
			r.mutators = append(r.mutators, limitsKey(limits))
		}
	}
}

func checkLimits(r *request) {
	for _, limits := range limitRanges(r) {
		if typed := r.typed(); typed == nil {
			return
		} else if err := builtin.CheckLimits(typed, limits); err != nil {
			key := limitsKey(limits)
			f := r.fault(validate.LimitRange, append([]object.Key{key}, r.mutators...), "%s refuses it: %v", key, err)
			f.Explicit = asksAboveMax(r.asked(), limits)
			r.Faults = append(r.Faults, f)
		}
	}
}

// asksAboveMax reports a pod that only a lower amount would get past a LimitRange.
func asksAboveMax(pod *corev1.Pod, limits *corev1.LimitRange) bool {
	if pod == nil {
		return false
	}
	amounts := map[corev1.LimitType][]corev1.ResourceList{
		corev1.LimitTypePod: {resource.PodRequests(pod, resource.PodResourcesOptions{}), resource.PodLimits(pod, resource.PodResourcesOptions{})},
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		amounts[corev1.LimitTypeContainer] = append(amounts[corev1.LimitTypeContainer], container.Resources.Requests, container.Resources.Limits)
	}
	return slices.ContainsFunc(limits.Spec.Limits, func(item corev1.LimitRangeItem) bool {
		return slices.ContainsFunc(amounts[item.Type], func(asked corev1.ResourceList) bool { return exceeding(asked, item.Max) != "" })
	})
}

// checkResize refuses to grow a claim whose class doesn't allow that.
func checkResize(r *request) {
	if r.Kind() != object.VolumeClaim || r.Old == nil {
		return
	}
	next, ok := r.typed().(*corev1.PersistentVolumeClaim)
	old := decode[corev1.PersistentVolumeClaim](r.Chain, r.Old)
	if !ok || old == nil || next.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return
	}
	key := object.Key{GroupKind: object.StorageClass, Name: volume.GetPersistentVolumeClaimClass(old)}
	why := "it has no StorageClass"
	if key.Name != "" {
		found, err := r.cluster.Get(key)
		if err != nil || found != nil && object.Field[bool](found.Object, "allowVolumeExpansion") {
			return
		}
		why = key.String() + " doesn't allow volume expansion"
	}
	f := r.fault(validate.Immutable, []object.Key{key}, "cannot grow, since %s", why)
	f.Path = "spec.resources.requests.storage"
	r.Faults = append(r.Faults, f)
}
