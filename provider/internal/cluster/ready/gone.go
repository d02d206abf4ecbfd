package ready

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// A healthy kubelet reports that a pod has stopped within this long of the end of its grace period.
const kubeletLag = 15 * time.Second

// IsShuttingDown reports a pod that was deleted, and whose kubelet has yet to confirm that it has stopped.
func IsShuttingDown(pod metav1.Object) bool {
	grace := pod.GetDeletionGracePeriodSeconds()
	return pod.GetDeletionTimestamp() != nil && grace != nil && *grace > 0
}

// IsPastGrace reports a pod that should have finished shutting down. Its deletionTimestamp is the end of its grace period.
func IsPastGrace(pod metav1.Object, now time.Time) bool {
	return IsShuttingDown(pod) && now.Sub(pod.GetDeletionTimestamp().Time) > kubeletLag
}

// Stopped is the target for a pod that is shutting down. It is done once the pod runs no more, whatever its finalizers.
func Stopped(pod object.Key, uid string, now func() time.Time) Target {
	target := Gone(pod, "v1", uid, now)
	isGone := target.Check
	target.Check = func(u *unstructured.Unstructured) Status {
		if !IsShuttingDown(u) || IsPastGrace(u, now()) {
			return done
		}
		return isGone(u)
	}
	return target
}

// RolledOut is the check for a Deployment whose old pods must all have been deleted, unless it is paused.
var RolledOut = current(func(u *unstructured.Unstructured) Status {
	old := count(u, "status", "replicas") - count(u, "status", "updatedReplicas")
	if old > 0 && !object.Field[bool](u.Object, "spec", "paused") {
		return waiting("%d of its old pods are still running", old)
	}
	return done
})

// whyNotGone says, from its metadata, what holds up an object's deletion.
func whyNotGone(live metav1.Object, now time.Time) string {
	finalizers := slices.DeleteFunc(slices.Clone(live.GetFinalizers()), func(name string) bool { return name == metav1.FinalizerDeleteDependents })
	switch {
	case live.GetDeletionTimestamp() == nil && len(live.GetOwnerReferences()) > 0:
		return "the garbage collector has not deleted it yet"
	case IsPastGrace(live, now):
		return "its grace period is over, and its node has not confirmed that it stopped"
	case IsShuttingDown(live):
		return fmt.Sprintf("it is shutting down, with a grace period of %s", time.Duration(*live.GetDeletionGracePeriodSeconds())*time.Second)
	case len(finalizers) > 0:
		return "it is held by the finalizer " + strings.Join(finalizers, " and ")
	case len(live.GetFinalizers()) > 0:
		return "its pods, or other objects that it owns, are not gone yet"
	}
	return "it is still terminating"
}

// lingeringPod gives the next step for a pod that its node has not let go. It may say nothing.
func (i *inspector) lingeringPod(ctx context.Context, key object.Key) string {
	pod, _ := i.cluster.Get(ctx, key, "v1") // The wait's own error stands without this.
	if pod == nil || !IsShuttingDown(pod) {
		return ""
	}
	name := object.Field[string](pod.Object, "spec", "nodeName")
	force := fmt.Sprintf("once it is certain that the pod has stopped, run `kubectl delete pod %s --namespace %s --force`", key.Name, key.Namespace)
	node, _ := i.cluster.Get(ctx, object.Key{GroupKind: object.Node, Name: name}, "v1") // Few credentials may read nodes.
	switch {
	case node != nil && object.Condition(node.Object, "Ready")["status"] != "True":
		return fmt.Sprintf("\n  its node %s is not ready. Bring that back, or %s", name, force)
	case IsPastGrace(pod, i.cluster.Now()):
		text := fmt.Sprintf("\n  look at the kubelet of node %s, or %s", name, force)
		if typed, err := asPod(pod); err == nil {
			text += i.eventLines(ctx, typed, i.warningsOf(ctx, typed))
		}
		return text
	}
	return "\n  give the Chart a longer timeout, or if the command has failed, run it again to go on waiting"
}
