package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// AddsClaims reports a recreated StatefulSet whose pods have to be replaced after all. A pod's volumes can't change, and the
// controller stalls at one that lacks a claim.
func AddsClaims(s Step) bool {
	s, _ = s.Presumed()
	had := claimTemplates(s.Live.content())
	isNew := func(name string) bool { return !slices.Contains(had, name) }
	return s.Orphans && slices.ContainsFunc(claimsToMount(s.Object.Object), isNew)
}

// DroppedClaims names the claim templates that a recreated StatefulSet no longer has.
func DroppedClaims(s Step) []string {
	if !s.Orphans {
		return nil
	}
	s, _ = s.Presumed()
	stays := func(name string) bool { return slices.Contains(claimTemplates(s.Object.Object), name) }
	return slices.DeleteFunc(claimTemplates(s.Live.content()), stays)
}

// Remounts returns the StatefulSets that may have pods without their claims, from this Change or from one that was cut short.
func (c Change) Remounts() []Step {
	return Where(With(c.Writes, Create, Update, Recreate), func(step Step) bool {
		return step.Kind() == object.StatefulSet && c.Request.Policy.Recreates(step.Key()) && len(claimsToMount(step.Object.Object)) > 0
	})
}

// PodTurn is a pod of a StatefulSet that must be ready before the next one is touched.
type PodTurn struct {
	Key object.Key
	// Stale, if set, lacks a claim, and is deleted for the controller to make it again.
	Stale *corev1.Pod
}

// PodTurns goes through a StatefulSet's ordinals up to the last pod that lacks a claim, since the controller gets to a pod
// only when all those below it are in order.
func PodTurns(set *unstructured.Unstructured, pods []corev1.Pod) []PodTurn {
	stale := map[string]*corev1.Pod{}
	for _, pod := range pods {
		if slices.ContainsFunc(claimsToMount(set.Object), func(template string) bool { return !mounts(pod, template) }) {
			stale[pod.Name] = &pod
		}
	}
	first, end := ordinals(object.Object{Unstructured: set})
	var turns []PodTurn
	needed := 0
	for ordinal := first; ordinal < end && len(stale) > 0; ordinal++ {
		name := fmt.Sprintf("%s-%d", set.GetName(), ordinal)
		turns = append(turns, PodTurn{Key: object.Key{GroupKind: object.Pod, Namespace: set.GetNamespace(), Name: name}, Stale: stale[name]})
		if stale[name] != nil {
			needed = len(turns)
		}
	}
	return turns[:needed]
}

// OrdinalOf returns the number of a StatefulSet's pod. ok is false for any other pod.
func OrdinalOf(set *unstructured.Unstructured, pod metav1.Object) (ordinal int64, ok bool) {
	suffix, named := strings.CutPrefix(pod.GetName(), set.GetName()+"-")
	ordinal, err := strconv.ParseInt(suffix, 10, 32)
	return ordinal, named && err == nil && ordinal >= 0 && pod.GetNamespace() == set.GetNamespace()
}

// replicasAmong returns the count at which a StatefulSet would keep those of the pods that are its own.
func replicasAmong(set *unstructured.Unstructured, pods []object.Object) (count int64, found bool) {
	if set.GroupVersionKind().GroupKind() != object.StatefulSet {
		return 0, false
	}
	selector := object.PodSelector(set)
	for _, pod := range pods {
		ordinal, own := OrdinalOf(set, pod)
		if own && pod.GetDeletionTimestamp() == nil && selector != nil && selector.Matches(labels.Set(pod.GetLabels())) {
			count = max(count, ordinal+1-firstOrdinal(set))
		}
	}
	return count, count > 0
}

func firstOrdinal(set *unstructured.Unstructured) int64 {
	return object.Field[int64](set.Object, "spec", "ordinals", "start")
}

func mounts(pod corev1.Pod, template string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		claim := volume.PersistentVolumeClaim
		return volume.Name == template && claim != nil && claim.ClaimName == template+"-"+pod.Name
	})
}

// claimsToMount is empty with OnDelete updates, which leave the replacing of pods to the user.
func claimsToMount(set map[string]any) []string {
	if updatesOnDelete(set) {
		return nil
	}
	return claimTemplates(set)
}

func updatesOnDelete(set map[string]any) bool {
	return object.Field[string](set, "spec", "updateStrategy", "type") == "OnDelete"
}

func claimTemplates(set map[string]any) (names []string) {
	for _, claim := range object.Items(set, "spec", "volumeClaimTemplates") {
		names = append(names, object.Field[string](claim, "metadata", "name"))
	}
	return names
}
