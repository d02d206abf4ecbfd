package review

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// AssumesRewrites reports whether the diff leaves out values that a webhook rewrote last time, with no dry run to show that it still does.
func (r Review) AssumesRewrites() bool {
	return slices.ContainsFunc(r.Change.Writes, func(step plan.Step) bool {
		return !step.IsAdmitted() && len(step.KnownRewrites(r.manifestsOf(step)...)) > 0
	})
}
