package review

import (
	"cmp"
	"slices"
)

// After returns the review with what was found about the release before it was prepared.
func (r Release) After(earlier Release) Release {
	r.Cluster = earlier.Cluster
	r.Reasons = earlier.Reasons
	r.Error = earlier.Error
	r.Action = cmp.Or(r.Action, earlier.Action)
	r.Findings = slices.Concat(earlier.Findings, r.Findings)
	r.NotChecked = slices.Concat(earlier.NotChecked, r.NotChecked)
	r.Risks = slices.Concat(earlier.Risks, r.Risks)
	sortRisks(r.Risks)
	return r
}
