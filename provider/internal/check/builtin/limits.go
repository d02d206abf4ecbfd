package builtin

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
	evaluators "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	"k8s.io/utils/clock"
)

// SetLimits gives a pod's containers the defaults of a LimitRange.
func SetLimits(pod *corev1.Pod, limits *corev1.LimitRange) error {
	converted, err := internal(pod.DeepCopy())
	if err != nil {
		return err
	}
	if err := limitranger.PodMutateLimitFunc(limits, converted.(*core.Pod)); err != nil {
		return err
	}
	return legacyscheme.Scheme.Convert(converted, pod, nil)
}

// CheckLimits returns why a LimitRange refuses a pod or a volume claim, or nil.
func CheckLimits(o Object, limits *corev1.LimitRange) error {
	// What can't be converted is reported by Create.
	converted, _ := internal(o)
	switch converted := converted.(type) {
	case *core.Pod:
		return limitranger.PodValidateLimitFunc(limits, converted)
	case *core.PersistentVolumeClaim:
		return limitranger.PersistentVolumeClaimValidateLimitFunc(limits, converted)
	}
	return nil
}

// Meter returns what measures the objects of a resource for a ResourceQuota.
func Meter(resource schema.GroupResource) quota.Evaluator {
	strategies()
	switch name := corev1.ResourceName(resource.String()); name {
	case corev1.ResourcePods:
		return evaluators.NewPodEvaluator(nil, clock.RealClock{})
	case corev1.ResourceServices:
		return evaluators.NewServiceEvaluator(nil)
	case corev1.ResourcePersistentVolumeClaims:
		return evaluators.NewPersistentVolumeClaimEvaluator(nil)
	case corev1.ResourceConfigMaps, corev1.ResourceSecrets, corev1.ResourceQuotas, corev1.ResourceReplicationControllers:
		// These are counted under their own names too.
		return generic.NewObjectCountEvaluator(resource, nil, name)
	}
	return generic.NewObjectCountEvaluator(resource, nil, "")
}
