package clustertest

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Ready gives a workload the status of one that is ready, and a Job or a Pod that of one that has succeeded.
func Ready(o *unstructured.Unstructured) {
	switch object.KeyOf(o).GroupKind {
	case object.Deployment, object.StatefulSet:
		count := max(object.Field[int64](o.Object, "spec", "replicas"), 1)
		o.Object["status"] = map[string]any{"observedGeneration": o.GetGeneration(), "replicas": count, "updatedReplicas": count, "readyReplicas": count}
	case object.DaemonSet:
		o.Object["status"] = map[string]any{"observedGeneration": o.GetGeneration()}
	case object.Job:
		SetCondition(o, "Complete", "True")
	case object.Pod:
		o.Object["status"] = map[string]any{"phase": "Succeeded"}
	case object.CRD:
		SetCondition(o, "Established", "True")
	}
}

// SetCondition makes one condition the whole of an object's status.
func SetCondition(o *unstructured.Unstructured, name, status string) {
	o.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": name, "status": status, "reason": "Test", "message": "the test says so"}}}
}
