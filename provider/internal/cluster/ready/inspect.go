package ready

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// inspector asks the cluster why objects are not ready. It does without what it may not read, and asks for that only once.
type inspector struct {
	cluster *kube.Client
	// refused holds each question that was forbidden.
	refused sync.Map
	// secrets holds a *podSecrets for each state of a pod.
	secrets sync.Map
}

// question is something to read in a namespace, for which credentials either have the right or don't.
type question struct{ subject, namespace string }

// ask reads something, unless that has been forbidden before. A fault leaves the zero value.
func ask[T any](i *inspector, q question, read func() (T, error)) (answer T) {
	if _, isRefused := i.refused.Load(q); isRefused {
		return answer
	}
	answer, err := read()
	if apierrors.IsForbidden(err) {
		i.refused.Store(q, true)
	}
	return answer
}

// finding is what holds up a target.
type finding struct {
	holdup
	// pod is the one that the holdup is about. Without one, that is about the target itself.
	pod      *corev1.Pod
	pods     []*corev1.Pod
	warnings []corev1.Event
}

// inspect may find nothing.
func (i *inspector) inspect(ctx context.Context, seen observation) (f finding) {
	f.pods = seen.recorder.withLost(ask(i, question{"pods of " + seen.live.GetKind(), seen.live.GetNamespace()}, func() ([]*corev1.Pod, error) {
		return podsOf(ctx, i.cluster, seen.live)
	}))
	f.pod, f.holdup = mostTelling(f.pods)
	switch {
	case f.pod == nil:
		f.warnings = i.warningsOf(ctx, seen.live)
		f.holdup = complaintAbout(seen.live, f.warnings, f.pods)
	case f.severity > working:
		f.warnings = i.warningsOf(ctx, f.pod)
		f.holdup = holdupOf(f.pod, f.warnings)
	}
	return f
}

// complaintAbout returns what a controller says of an object that no pod holds up, such as why it can't create one.
// An event from before the object's last change, or before one of its pods was made, is about something else.
func complaintAbout(live *unstructured.Unstructured, warnings []corev1.Event, pods []*corev1.Pod) holdup {
	if failure := object.Condition(live.Object, "ReplicaFailure"); failure["status"] == "True" {
		reason := object.Field[string](failure, "reason")
		return holdup{severity: delayed, cause: reason, text: sentence(reason, object.Field[string](failure, "message"))}
	}
	if len(warnings) == 0 {
		return holdup{}
	}
	event := warnings[len(warnings)-1]
	at := lastSeen(event)
	changedSince := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && entry.Time != nil && entry.Time.After(at)
	})
	if changedSince || slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.CreationTimestamp.After(at) }) {
		return holdup{}
	}
	return holdup{severity: delayed, cause: event.Reason, text: sentence(event.Reason, event.Message)}
}

// warningsOf returns an object's warnings, the latest last. That the kubelet kills a container counts as one.
func (i *inspector) warningsOf(ctx context.Context, o metav1.Object) []corev1.Event {
	events := ask(i, question{"events", o.GetNamespace()}, func() ([]corev1.Event, error) {
		selector := fields.OneTermEqualSelector("involvedObject.uid", string(o.GetUID()))
		list, err := i.cluster.Typed.CoreV1().Events(o.GetNamespace()).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	})
	events = slices.DeleteFunc(events, func(e corev1.Event) bool { return e.Type != corev1.EventTypeWarning && e.Reason != killing })
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	return events
}

// lastSeen reads the time of either API for events.
func lastSeen(event corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case event.LastTimestamp.IsZero():
		return event.EventTime.Time
	}
	return event.LastTimestamp.Time
}

// logOf returns the end of a log, or nothing.
func (i *inspector) logOf(ctx context.Context, source logSource) string {
	return ask(i, question{"logs", source.pod.Namespace}, func() (string, error) {
		return tail(ctx, i.cluster, source, i.secretsOf(ctx, source.pod))
	})
}
