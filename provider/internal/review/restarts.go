package review

import (
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// restarted names the workloads whose pods are replaced, and those of which that can't be told.
func (r riskFinder) restarted(entries []*entry) (risks []Risk) {
	var certain, unknown []*entry
	for _, e := range entries {
		if restarts(e) {
			certain = append(certain, e)
		} else if e.lacksOldSide() && isWorkload(e.step.Key()) {
			unknown = append(unknown, e)
		}
	}
	if len(certain) > 0 {
		risks = append(risks, r.routine(Restart, namesOf(certain), certain...))
	}
	if len(unknown) > 0 {
		risks = append(risks, r.routine(Restart, "perhaps "+namesOf(unknown), unknown...))
	}
	return risks
}

func isWorkload(key object.Key) bool {
	return key.GroupKind == object.Deployment || key.GroupKind == object.StatefulSet || key.GroupKind == object.DaemonSet
}

// restarts reports a workload whose controller will replace its pods.
func restarts(e *entry) bool {
	if !isWorkload(e.step.Key()) || e.hook != nil {
		return false
	}
	if e.step.Action == plan.Recreate && (!e.step.Orphans || plan.AddsClaims(e.step)) {
		return true
	}
	return rollsOut(e.after) && slices.ContainsFunc(e.Edits, func(edit Edit) bool { return strings.HasPrefix(edit.Path, "spec.template.") })
}

// rollsOut reports a workload that has pods, and replaces them when their template changes.
func rollsOut(workload map[string]any) bool {
	spec := object.Field[map[string]any](workload, "spec")
	waits := is(spec, "paused", true) || is(object.Field[map[string]any](spec, "updateStrategy"), "type", "OnDelete")
	return !waits && !is(spec, "replicas", 0)
}
