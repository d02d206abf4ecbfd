package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// scaledToZero finds the workloads that have pods, and will have none.
func (r riskFinder) scaledToZero(entries []*entry) (risks []Risk) {
	for _, e := range entries {
		was := object.Field[any](e.before, "spec", "replicas")
		if was == nil && isWorkload(e.step.Key()) {
			was = diff.Marked{Value: 1, As: diff.Default}
		}
		hadPods := e.before != nil && was != nil && identityOf(was) != "0"
		if !hadPods || !r.staysAtZero(e) {
			continue
		}
		message := fmt.Sprintf("%s has replicas: %v, and goes to 0, which stops all its pods", e.step.Key(), r.Masks.value(was))
		if len(r.autoscalersOf(e.step.Key())) > 0 {
			message += ", and its autoscaler too"
		}
		risks = append(risks, r.risk(ScaleToZero, message+". Unless that is meant, correct the value that sets its replicas", e))
	}
	return risks
}

// staysAtZero reports an object that is written with no replicas, and that no autoscaler of the chart will wake.
// A count that is secret or not known yet is never told.
func (r riskFinder) staysAtZero(e *entry) bool {
	replicas := diff.Shown(object.Field[any](e.after, "spec", "replicas"))
	return fmt.Sprint(replicas) == "0" && !slices.ContainsFunc(r.autoscalersOf(e.step.Key()), scalesFromZero)
}

// scalesFromZero goes by the rule that a HorizontalPodAutoscaler takes 0 replicas as the sign to stop, unless its own minimum is 0.
func scalesFromZero(autoscaler object.Object) bool {
	return !object.BuiltIn(autoscaler.Kind().Group) || is(object.Field[map[string]any](autoscaler.Object, "spec"), "minReplicas", 0)
}

func (r riskFinder) autoscalersOf(workload object.Key) (autoscalers []object.Object) {
	for _, o := range r.Change.Request.Target.Objects {
		target := object.Field[map[string]any](o.Object, "spec", "scaleTargetRef")
		// Custom autoscalers let the kind default.
		kind := cmp.Or(object.Field[string](target, "kind"), object.Deployment.Kind)
		isNamed := target["name"] == workload.Name && kind == workload.Kind
		if isNamed && o.GetNamespace() == workload.Namespace {
			autoscalers = append(autoscalers, o)
		}
	}
	return autoscalers
}
