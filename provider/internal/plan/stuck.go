package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
)

// StuckPods are those of a StatefulSet that are not ready, on a revision that it no longer wants. Its controller waits
// for such a pod to become ready before it replaces any, so a bad rollout outlasts its own fix.
type StuckPods struct {
	// Replace holds those that have never served. Spared holds the others, which only a person may give up on.
	Replace, Spared []*corev1.Pod
	// NeedsPartition says that the controller would make one of Replace on the old revision again. Without a
	// `rollingUpdate`, it does that for as many of the lowest ordinals as it has pods on that revision.
	NeedsPartition bool
}

// MayHaveStuckPods reports the write of a StatefulSet that was not at rest with all its pods ready.
func MayHaveStuckPods(step Step) bool {
	if step.Kind() != object.StatefulSet || step.Action == Keep || updatesOnDelete(step.Object.Object) {
		return false
	}
	if step.Action == Create {
		return step.adoptsPods
	}
	set := step.Live.content()
	pods := statusCount(set, "replicas")
	isCurrent := statusCount(set, "observedGeneration") >= object.Field[int64](set, "metadata", "generation")
	isAtRest := isCurrent && statusCount(set, "readyReplicas") == pods && statusCount(set, "updatedReplicas") == pods
	return pods > 0 && !isAtRest
}

// IsRollingOut reports a StatefulSet that replaces its own pods, and has not finished. Its status must be current.
func IsRollingOut(set *unstructured.Unstructured) bool {
	rolls := object.Field[string](set.Object, "spec", "updateStrategy", "type") == string(appsv1.RollingUpdateStatefulSetStrategyType)
	hasOneRevision := statusText(set.Object, "currentRevision") == statusText(set.Object, "updateRevision")
	isFinished := hasOneRevision && statusCount(set.Object, "updatedReplicas") >= statusCount(set.Object, "replicas")
	return rolls && !isFinished
}

// FindStuckPods looks among some pods for those of the StatefulSet that a step has written. Its status must be current.
func FindStuckPods(step Step, set *unstructured.Unstructured, pods []corev1.Pod) (stuck StuckPods) {
	if !IsRollingOut(set) {
		return stuck
	}
	for i := range pods {
		pod := &pods[i]
		index, stays := indexIn(set, pod)
		revision := pod.Labels[appsv1.StatefulSetRevisionLabel]
		switch {
		case !stays, revision == wantedRevision(set.Object, index), !isAwaited(pod):
		case hasNothingToLose(pod, revision == step.provenRevision):
			stuck.Replace = append(stuck.Replace, pod)
			stuck.NeedsPartition = stuck.NeedsPartition || comesBackOld(set.Object, index)
		default:
			stuck.Spared = append(stuck.Spared, pod)
		}
	}
	return stuck
}

// wantedRevision is the one that the controller makes a pod on. Below the partition, that is not the template's.
func wantedRevision(set map[string]any, index int64) string {
	if index < object.Field[int64](set, "spec", "updateStrategy", "rollingUpdate", "partition") {
		return statusText(set, "currentRevision")
	}
	return statusText(set, "updateRevision")
}

func comesBackOld(set map[string]any, index int64) bool {
	lacksPartition := object.Field[map[string]any](set, "spec", "updateStrategy", "rollingUpdate") == nil
	hasTwoRevisions := statusText(set, "currentRevision") != statusText(set, "updateRevision")
	return lacksPartition && hasTwoRevisions && index < statusCount(set, "currentReplicas")
}

// ClaimsAtStake returns those that a pod may own. A scale-down that deletes claims hands them to the pod first, and if it is
// undone, the controller takes them back only once that pod is ready, whatever the policy has become.
func ClaimsAtStake(set *unstructured.Unstructured, pod *corev1.Pod) (claims []object.Object) {
	for _, template := range claimTemplates(set.Object) {
		claims = append(claims, object.Key{GroupKind: object.VolumeClaim, Namespace: pod.Namespace, Name: template + "-" + pod.Name}.Stub())
	}
	return claims
}

// MayGoWith reports a claim that would be deleted with a pod. For one that can't be read, it goes by the set's policy.
func MayGoWith(claim Live, set *unstructured.Unstructured, pod *corev1.Pod) bool {
	if claim.Unread != nil {
		return deletesClaims(set.Object, "whenScaled")
	}
	isPod := func(owner metav1.OwnerReference) bool { return owner.UID == pod.UID }
	return claim.exists() && slices.ContainsFunc(claim.Object.GetOwnerReferences(), isPod)
}

// indexIn counts a pod from its StatefulSet's first. stays is false for another's, and for one that goes in a scale-down.
func indexIn(set *unstructured.Unstructured, pod *corev1.Pod) (index int64, stays bool) {
	ordinal, named := OrdinalOf(set, pod)
	if !named || !metav1.IsControlledBy(pod, set) {
		return 0, false
	}
	first, end := ordinals(object.Object{Unstructured: set})
	return ordinal - first, first <= ordinal && ordinal < end
}

// isAwaited reports a pod whose readiness the controller waits for. It replaces one that has ended by itself.
func isAwaited(pod *corev1.Pod) bool {
	hasEnded := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	if hasEnded || pod.DeletionTimestamp != nil {
		return false
	}
	ready := readyCondition(pod)
	return ready == nil || ready.Status != corev1.ConditionTrue
}

// hasNothingToLose judges a pod that is not ready. proven says that its revision is known to work.
func hasNothingToLose(pod *corev1.Pod, proven bool) bool {
	if proven {
		// A database that was evicted comes back as a new pod, which may take hours to recover.
		return !wasReady(pod) && !isStarting(pod)
	}
	return !wasReady(pod) || crashesWithoutProbe(pod) && !isStarting(pod)
}

// wasReady goes by the kubelet's first report, which sets the Ready condition to False and then the start time.
// So the condition can be the later of the two only if it has been True since.
func wasReady(pod *corev1.Pod) bool {
	ready := readyCondition(pod)
	if ready == nil {
		return false
	}
	return pod.Status.StartTime == nil || ready.LastTransitionTime.After(pod.Status.StartTime.Time)
}

// isStarting reports a pod that may yet become ready: a container runs and is not ready, or only a readiness gate is left.
func isStarting(pod *corev1.Pod) bool {
	containers := pod.Status.ContainerStatuses
	isUnready := func(c corev1.ContainerStatus) bool { return !c.Ready }
	awaitsGate := len(containers) > 0 && !slices.ContainsFunc(containers, isUnready)
	return awaitsGate || slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, containers), func(c corev1.ContainerStatus) bool {
		return c.State.Running != nil && !c.Ready
	})
}

// crashesWithoutProbe reports a crash loop that has never passed a probe, since it has none. Kubernetes calls such a
// container ready from each start until the next crash.
func crashesWithoutProbe(pod *corev1.Pod) bool {
	lacksProbe := map[string]bool{}
	for _, container := range pod.Spec.Containers {
		lacksProbe[container.Name] = container.ReadinessProbe == nil && container.StartupProbe == nil
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		crashes := c.RestartCount > 0 && c.State.Running == nil
		return crashes && lacksProbe[c.Name]
	})
}

func readyCondition(pod *corev1.Pod) *corev1.PodCondition {
	for i, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// provenRevisionOf returns the revision of a live StatefulSet that is known to work, if any. That is its current one,
// unless a failed attempt brought it: Kubernetes calls the first one current at once, and a later one as soon as all its
// pods have been ready for a moment.
func (x *index) provenRevisionOf(key object.Key, live Live) string {
	set := live.content()
	if key.GroupKind != object.StatefulSet || set == nil {
		return ""
	}
	current := statusText(set, "currentRevision")
	isRolledOut := current == statusText(set, "updateRevision")
	var good object.Object
	for i, revision := range x.InEffect {
		attempt, has := x.manifests[i][key]
		switch {
		case !has:
		case revision.Deployed, revision.NamesOnly:
			good = attempt
		case revision.Existed[key]:
			return current
		case good.Unstructured == nil, isRolledOut && broughtTemplate(attempt, good, set):
			return ""
		}
	}
	return current
}

// broughtTemplate reports a live workload whose pod template is an attempt's, and not that of the good revision before it.
func broughtTemplate(attempt, good object.Object, live map[string]any) bool {
	template := func(workload map[string]any) any { return object.Field[any](workload, "spec", "template") }
	return !tree.Equal(template(attempt.Object), template(good.Object)) && drift.Covers(template(attempt.Object), template(live))
}

func statusCount(set map[string]any, name string) int64 {
	return object.Field[int64](set, "status", name)
}

func statusText(set map[string]any, name string) string {
	return object.Field[string](set, "status", name)
}
