package review

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// AssumesRewrites reports whether the diff leaves out values that only look like the work of a webhook. One that `helm upgrade`
// has set looks the same to credentials that can neither read Helm's records nor send a dry run.
func (r Review) AssumesRewrites() bool {
	rerendered := r.rerendered()
	return slices.ContainsFunc(r.Change.Writes, func(step plan.Step) bool {
		return !step.IsAdmitted() && len(step.Rewritten(r.manifestsOf(step, rerendered)...)) > 0
	})
}
