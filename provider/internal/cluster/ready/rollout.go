package ready

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Rollout is what a write asks of a workload's controller.
type Rollout struct {
	// Workload has its defaults.
	Workload *unstructured.Unstructured
	// Wanted counts the pods that it is to have, Present those that it has, and Current those of them that can stay.
	Wanted, Present, Current int64
}

// RolloutOf describes the write of a workload over live, which may be nil. changed says that its pod template differs.
func RolloutOf(workload, live *unstructured.Unstructured, changed bool) Rollout {
	r := Rollout{Workload: workload, Wanted: 1}
	if live == nil {
		live = &unstructured.Unstructured{}
	}
	switch object.KeyOf(workload).GroupKind {
	case object.DaemonSet:
		if live.Object["status"] != nil {
			r.Wanted = count(live, "status", "desiredNumberScheduled")
		}
		r.Present = count(live, "status", "currentNumberScheduled")
		r.Current = count(live, "status", "updatedNumberScheduled")
	case object.Job, object.CronJob:
		if object.HasEnded(live.Object) || count(live, "status", "active") > 0 || live.GetKind() == object.CronJob.Kind {
			r.Current = 1
		}
	case object.Deployment, object.StatefulSet:
		r.Wanted = count(workload, "spec", "replicas")
		r.Present = count(live, "status", "replicas")
		r.Current = count(live, "status", "updatedReplicas")
	default:
		// A ReplicaSet leaves its pods as they are.
		r.Wanted = count(workload, "spec", "replicas")
		r.Present = count(live, "status", "replicas")
		r.Current = r.Present
		changed = false
	}
	if changed {
		r.Current = 0
	}
	return r
}

// MakesPods reports whether the controller will make a pod, now or when its schedule says.
func (r Rollout) MakesPods() bool { return r.Current < r.Wanted }

// Surges reports a Deployment that may take no pod away until it has made one more.
func (r Rollout) Surges() bool {
	rolling := object.Field[map[string]any](r.Workload.Object, "spec", "strategy", "rollingUpdate")
	return r.MakesPods() && r.Present >= r.Wanted && rolling != nil &&
		scaled(rolling["maxUnavailable"], r.Wanted, false) == 0 && scaled(rolling["maxSurge"], r.Wanted, true) > 0
}

// Stalls reports whether the wait for a workload is bound to fail if its controller can make no pod.
func (p Policy) Stalls(r Rollout) bool {
	key := object.KeyOf(r.Workload)
	rule, ruled := p.rule(key)
	switch {
	case p.SkipAwait || !r.MakesPods():
		return false
	case key.GroupKind == object.DaemonSet && r.Present == 0 && picksNodes(r.Workload):
		return false
	case ruled:
		// A condition or a field may be anyone's to set.
		return rule.Check == "kstatus" && key.GroupKind != object.CronJob && key.GroupKind != object.Job && isRolling(r.Workload)
	case key.GroupKind == object.Job:
		return p.WaitForJobs
	}
	check := builtIn(key.GroupKind)
	return check != nil && !check(r.withoutNewPods()).Done
}

// picksNodes reports a DaemonSet that may have no node to run on, and is then ready without a pod.
func picksNodes(set *unstructured.Unstructured) bool {
	pod := object.Field[map[string]any](set.Object, "spec", "template", "spec")
	selector := maps.Clone(object.Field[map[string]any](pod, "nodeSelector"))
	maps.DeleteFunc(selector, func(label string, value any) bool { return label == "kubernetes.io/os" && value == "linux" })
	return len(selector) > 0 || object.Field[any](pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution") != nil
}

func isRolling(workload *unstructured.Unstructured) bool {
	return object.Field[string](workload.Object, "spec", "updateStrategy", "type") != "OnDelete"
}

// withoutNewPods returns the workload with the best status that its present pods can give it.
func (r Rollout) withoutNewPods() *unstructured.Unstructured {
	content := maps.Clone(r.Workload.Object)
	content["status"] = map[string]any{
		"observedGeneration": r.Workload.GetGeneration(),
		"replicas":           r.Present, "readyReplicas": r.Present, "updatedReplicas": r.Current,
		"desiredNumberScheduled": r.Wanted, "numberReady": r.Present, "updatedNumberScheduled": r.Current,
	}
	return &unstructured.Unstructured{Object: content}
}
