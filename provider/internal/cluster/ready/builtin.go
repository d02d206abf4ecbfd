package ready

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// builtIn returns Helm 3's rule for a kind, or nil if Helm doesn't wait for it. Jobs and claims are left to Policy.
func builtIn(kind schema.GroupKind) Check {
	switch kind {
	case object.Pod:
		return pod
	case object.Service:
		return service
	case object.Deployment:
		return current(deployment)
	case object.DaemonSet:
		return current(daemonSet)
	case object.StatefulSet:
		return current(statefulSet)
	case object.ReplicaSet, object.ReplicationController:
		return current(replicaSet)
	}
	return nil
}

func count(u *unstructured.Unstructured, path ...string) int64 {
	return object.Field[int64](u.Object, path...)
}

// current refuses to judge a status that describes an earlier generation.
func current(check Check) Check {
	return func(u *unstructured.Unstructured) Status {
		if count(u, "status", "observedGeneration") < u.GetGeneration() {
			return waiting("its controller has not seen the change yet")
		}
		return check(u)
	}
}

// Observed is the check for a workload whose controller need only have seen its spec.
var Observed = current(func(*unstructured.Unstructured) Status { return done })

func pod(u *unstructured.Unstructured) Status {
	switch phase := object.Field[string](u.Object, "status", "phase"); {
	case phase == "Succeeded" || object.Condition(u.Object, "Ready")["status"] == "True":
		return done
	case phase == "Failed":
		return failed("it failed")
	}
	return waiting("it has no Ready condition")
}

func service(u *unstructured.Unstructured) Status {
	if object.Field[string](u.Object, "spec", "type") == "LoadBalancer" && len(Addresses(u)) == 0 {
		return waiting("its load balancer has no address")
	}
	return done
}

// Addresses returns where a LoadBalancer Service can be reached.
func Addresses(service *unstructured.Unstructured) []string {
	addresses := []string{}
	for _, ingress := range object.Items(service.Object, "status", "loadBalancer", "ingress") {
		for _, field := range []string{"ip", "hostname"} {
			if address := object.Field[string](ingress, field); address != "" {
				addresses = append(addresses, address)
			}
		}
	}
	if len(addresses) == 0 {
		external, _, _ := unstructured.NestedStringSlice(service.Object, "spec", "externalIPs")
		addresses = append(addresses, external...)
	}
	return addresses
}

func deployment(u *unstructured.Unstructured) Status {
	if object.Field[bool](u.Object, "spec", "paused") {
		return done
	}
	wanted := count(u, "spec", "replicas")
	rolling := object.Field[map[string]any](u.Object, "spec", "strategy", "rollingUpdate")
	tolerated := scaled(rolling["maxUnavailable"], wanted, false)
	if rolling != nil && tolerated == 0 && scaled(rolling["maxSurge"], wanted, true) == 0 {
		tolerated = 1
	}
	// Helm counts the ready pods of the new ReplicaSet. At least this many are its own.
	old := count(u, "status", "replicas") - count(u, "status", "updatedReplicas")
	ready := max(0, count(u, "status", "readyReplicas")-old)
	if ready >= wanted-tolerated {
		return doneWith(ready, wanted)
	}
	status := waiting("%d of %d new pods are ready", ready, wanted)
	if failure := object.Condition(u.Object, "ReplicaFailure"); failure["status"] == "True" {
		status = waiting("%v", failure["message"])
	}
	if isOverdue(u) {
		status.Warning = overdue
	}
	return status
}

// Kubernetes goes on with a rollout past its deadline, and the condition may be left over from an earlier one.
const overdue = "is past its progress deadline; the wait goes on until the timeout"

func isOverdue(u *unstructured.Unstructured) bool {
	return object.Condition(u.Object, "Progressing")["reason"] == "ProgressDeadlineExceeded"
}

// doneWith is the verdict on a workload that has enough pods ready by Helm's rule, which may be none.
func doneWith(ready, wanted int64) Status {
	if ready > 0 || wanted == 0 {
		return done
	}
	return Status{Done: true, Warning: "counts as ready with no new pod ready, since its maxUnavailable allows that; " +
		"a `readiness` rule with `check: kstatus` waits for its pods"}
}

func daemonSet(u *unstructured.Unstructured) Status {
	if object.Field[string](u.Object, "spec", "updateStrategy", "type") != "RollingUpdate" {
		return done
	}
	wanted := count(u, "status", "desiredNumberScheduled")
	if updated := count(u, "status", "updatedNumberScheduled"); updated != wanted {
		return waiting("%d of %d pods are updated", updated, wanted)
	}
	tolerated := scaled(object.Field[any](u.Object, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable"), wanted, true)
	ready := count(u, "status", "numberReady")
	if ready < wanted-tolerated {
		return waiting("%d of %d pods are ready", ready, wanted)
	}
	return doneWith(ready, wanted)
}

func statefulSet(u *unstructured.Unstructured) Status {
	if object.Field[string](u.Object, "spec", "updateStrategy", "type") != "RollingUpdate" {
		return done
	}
	wanted := count(u, "spec", "replicas")
	partition := count(u, "spec", "updateStrategy", "rollingUpdate", "partition")
	status := object.Field[map[string]any](u.Object, "status")
	switch updated, ready := count(u, "status", "updatedReplicas"), count(u, "status", "readyReplicas"); {
	case ready != wanted:
		return waiting("%d of %d pods are ready", ready, wanted)
	case updated < wanted-partition, partition == 0 && status["currentRevision"] != status["updateRevision"]:
		return waiting("%d of %d pods are updated", updated, wanted-partition)
	}
	return done
}

func replicaSet(u *unstructured.Unstructured) Status {
	if ready, wanted := count(u, "status", "readyReplicas"), count(u, "spec", "replicas"); ready < wanted {
		return waiting("%d of %d pods are ready", ready, wanted)
	}
	return done
}

// Finished is the check for a Job or a Pod that must run to its end.
func Finished(u *unstructured.Unstructured) Status {
	failure := object.Condition(u.Object, "Failed")
	switch {
	case object.HasSucceeded(u.Object):
		return done
	case failure["status"] == "True":
		return failed(fmt.Sprintf("it failed: %v", failure["reason"]))
	case object.HasFailed(u.Object):
		return failed("it failed")
	}
	return waiting("it has not finished")
}

// Serving is the check for a workload behind a webhook: ready, and with a pod to answer whatever it tolerates.
func Serving(u *unstructured.Unstructured) Status {
	kind := u.GroupVersionKind().GroupKind()
	status := builtIn(kind)(u)
	if status.Done && kind != object.Pod && count(u, "status", "readyReplicas")+count(u, "status", "numberReady") == 0 &&
		count(u, "spec", "replicas")+count(u, "status", "desiredNumberScheduled") > 0 {
		return waiting("no pod is ready")
	}
	// The wait for readiness says that.
	status.Warning = ""
	return status
}

// scaled resolves a number or a percentage of total.
func scaled(value any, total int64, roundUp bool) int64 {
	if number, ok := value.(int64); ok {
		return number
	}
	text, _ := value.(string)
	percent := intstr.FromString(text)
	number, _ := intstr.GetScaledValueFromIntOrPercent(&percent, int(total), roundUp)
	return int64(number)
}
