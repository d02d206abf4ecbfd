package review

import (
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// restarted names the workloads whose pods are known to be replaced.
func (r riskFinder) restarted(entries []*entry) []Risk {
	workloads := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !restarts(e) })
	if len(workloads) == 0 {
		return nil
	}
	return []Risk{r.routine(Restart, namesOf(workloads), workloads...)}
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
