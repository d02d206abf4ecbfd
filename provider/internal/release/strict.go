package release

import (
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// strictFor holds only a new revision to strictChecks. One that has begun must be able to finish, and a repair only
// puts back what was accepted.
func (s Spec) strictFor(action Action) validate.Strict {
	if s.Goal != Deploy || action != Revise {
		return nil
	}
	return s.Strict
}

// hasStrictRisks reports that the review may stop the release, so that an update needs one too.
func (p *Prepared) hasStrictRisks() bool {
	return p.Record != nil && review.HasStrictRisks(p.Spec.strictFor(p.Action))
}

// refuseStrictRisks fails for the risks of the review that strictChecks names.
func (p *Prepared) refuseStrictRisks() error {
	if !p.hasStrictRisks() {
		return nil
	}
	faults := review.StrictRisks(p.Review.Risks, p.Spec.Strict, p.Draft.Unknown)
	if len(faults) == 0 {
		return nil
	}
	_, errs := validate.Word(faults)
	return fmt.Errorf("the chart is not applied, for its risks:%s%s", log.Lines(errs), p.Spec.Strict.Remedy(faults))
}
