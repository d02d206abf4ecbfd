package ready

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// inspector asks the cluster why objects are not ready. It does without what it may not read, and asks for that only once.
type inspector struct {
	cluster                  *kube.Client
	noPods, noEvents, noLogs atomic.Bool
	// secrets holds a *podSecrets for each state of a pod.
	secrets sync.Map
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
	if !i.noPods.Load() {
		var err error
		f.pods, err = podsOf(ctx, i.cluster, seen.live)
		noteRefusal(&i.noPods, err)
	}
	f.pods = seen.recorder.withLost(f.pods)
	f.pod, f.holdup = mostTelling(f.pods)
	switch {
	case f.pod == nil:
		f.warnings = i.warningsOf(ctx, seen.live)
		f.holdup = complaintAbout(seen.live, f.warnings, f.pods)
	case f.severity > working:
		f.warnings = i.podWarnings(ctx, f.pod)
		f.holdup = holdupOf(f.pod, f.warnings)
	}
	return f
}

// podWarnings masks what a probe has printed as it would a log.
func (i *inspector) podWarnings(ctx context.Context, pod *corev1.Pod) []corev1.Event {
	warnings := i.warningsOf(ctx, pod)
	for at, event := range warnings {
		if event.Reason != probeFailed {
			continue
		}
		verdict, output, _ := strings.Cut(event.Message, ": ")
		warnings[at].Message = verdict
		if secrets := i.secretsOf(ctx, pod); secrets.unread == nil {
			warnings[at].Message = sentence(verdict, secrets.clean(ctx, output))
		}
	}
	return warnings
}

func noteRefusal(refused *atomic.Bool, err error) {
	if apierrors.IsForbidden(err) {
		refused.Store(true)
	}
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

// warningsOf returns an object's warnings, the latest last.
func (i *inspector) warningsOf(ctx context.Context, o metav1.Object) []corev1.Event {
	if i.noEvents.Load() {
		return nil
	}
	selector := fields.Set{"involvedObject.uid": string(o.GetUID()), "type": corev1.EventTypeWarning}
	list, err := i.cluster.Typed.CoreV1().Events(o.GetNamespace()).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil {
		// The right may be there in the namespace of another target.
		if o.GetNamespace() != "" {
			noteRefusal(&i.noEvents, err)
		}
		return nil
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	return list.Items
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

func (i *inspector) secretsOf(ctx context.Context, pod *corev1.Pod) *podSecrets {
	// A container reads the Secrets as it starts, and by then one may have come or changed.
	key := string(pod.UID)
	for _, c := range containersOf(pod) {
		key += fmt.Sprint(" ", c.RestartCount, c.State.Waiting == nil)
	}
	if known, ok := i.secrets.Load(key); ok {
		return known.(*podSecrets)
	}
	secrets := secretsOf(ctx, i.cluster, pod)
	if ctx.Err() == nil {
		i.secrets.Store(key, secrets)
	}
	return secrets
}

// describe words a finding in one line, without secrets.
func (i *inspector) describe(ctx context.Context, f finding) string {
	switch {
	case f.pod == nil:
		return i.quote(ctx, nil, f.text)
	case f.severity < delayed:
		// It quotes no container, so the pod's Secrets need not be read.
		return "pod " + f.pod.Name + " " + i.quote(ctx, nil, f.text)
	}
	return "pod " + f.pod.Name + " " + i.quote(ctx, f.pod, f.text)
}

// quote bounds what the cluster says. If that is about a pod, its Secrets are read first, so that they are masked.
func (i *inspector) quote(ctx context.Context, pod *corev1.Pod, text string) string {
	if pod != nil {
		i.secretsOf(ctx, pod)
	}
	return clipped(strings.Join(strings.Fields(log.Clean(ctx, text)), " "), lineEnd, lineStart)
}

// logOf returns the end of a log, or nothing.
func (i *inspector) logOf(ctx context.Context, source logSource) string {
	if source.container == "" || i.noLogs.Load() {
		return ""
	}
	secrets := i.secretsOf(ctx, source.pod)
	text, err := tail(ctx, i.cluster, source.pod, secrets, source.container, source.previous)
	noteRefusal(&i.noLogs, err)
	return text
}
