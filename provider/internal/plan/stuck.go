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

// HasOutdatedPods reports a StatefulSet that replaces its own pods, and has some to replace. Its status must be current.
func HasOutdatedPods(set *unstructured.Unstructured) bool {
	rolls := object.Field[string](set.Object, "spec", "updateStrategy", "type") == string(appsv1.RollingUpdateStatefulSetStrategyType)
	return rolls && statusCount(set.Object, "updatedReplicas") < statusCount(set.Object, "replicas")
}

// FindStuckPods looks among some pods for those of the StatefulSet that a step has written. Its status must be current.
func FindStuckPods(step Step, set *unstructured.Unstructured, pods []corev1.Pod) (stuck StuckPods) {
	if !HasOutdatedPods(set) {
		return stuck
	}
	wanted := statusText(set.Object, "updateRevision")
	lacksPartition := object.Field[map[string]any](set.Object, "spec", "updateStrategy", "rollingUpdate") == nil
	for i := range pods {
		pod := &pods[i]
		index, rolls := rolloutIndex(set, pod)
		revision := pod.Labels[appsv1.StatefulSetRevisionLabel]
		switch {
		case !rolls, revision == wanted, !isAwaited(pod):
		case hasNothingToLose(pod, revision == step.provenRevision):
			stuck.Replace = append(stuck.Replace, pod)
			comesBackOld := lacksPartition && statusText(set.Object, "currentRevision") != wanted && index < statusCount(set.Object, "currentReplicas")
			stuck.NeedsPartition = stuck.NeedsPartition || comesBackOld
		default:
			stuck.Spared = append(stuck.Spared, pod)
		}
	}
	return stuck
}

// ClaimsAtStake returns those that a pod may own. A scale-down that deletes claims hands them to the pod first, and if it is
// undone, the controller takes them back only once that pod is ready.
func ClaimsAtStake(set *unstructured.Unstructured, pod *corev1.Pod) (claims []object.Object) {
	if !deletesClaims(set.Object, "whenScaled") {
		return nil
	}
	for _, template := range claimTemplates(set.Object) {
		claims = append(claims, object.Key{GroupKind: object.VolumeClaim, Namespace: pod.Namespace, Name: template + "-" + pod.Name}.Stub())
	}
	return claims
}

// MayGoWith reports a claim that would be deleted with a pod, or that can't be read.
func MayGoWith(claim Live, pod *corev1.Pod) bool {
	isPod := func(owner metav1.OwnerReference) bool { return owner.UID == pod.UID }
	return claim.Unread != nil || claim.exists() && slices.ContainsFunc(claim.Object.GetOwnerReferences(), isPod)
}

// rolloutIndex counts a pod from its StatefulSet's first. rolls is false for one that a rollout leaves alone: another's,
// one below the partition, or one that goes in a scale-down.
func rolloutIndex(set *unstructured.Unstructured, pod *corev1.Pod) (index int64, rolls bool) {
	ordinal, named := OrdinalOf(set, pod)
	if !named || !metav1.IsControlledBy(pod, set) {
		return 0, false
	}
	first, end := ordinals(object.Object{Unstructured: set})
	partition := object.Field[int64](set.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	return ordinal - first, first+partition <= ordinal && ordinal < end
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

// isStarting reports a pod with a container that runs, and may yet become ready.
func isStarting(pod *corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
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
