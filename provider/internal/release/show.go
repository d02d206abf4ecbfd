package release

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Show prints a preview. r is its Review with what the caller has added, and err is the error of Prepare.
func (p *Prepared) Show(ctx context.Context, r review.Release, err error) {
	switch {
	case err == nil && p.UnknownChart:
		log.Show(ctx, r.Lines())
	case err == nil:
		log.Show(ctx, r.Lines())
		warnOfAdoptions(ctx, *p)
		warnOfDroppedValues(ctx, *p)
		warnOfExports(ctx, p.Spec, p.Draft)
		warnOfLosses(ctx, p.Draft, p.Change)
	case len(p.Review.NotChecked) > 0:
		// What could not be seen may be why a finding is wrong.
		log.Info(ctx, "%s", review.NotChecked(p.Review.NotChecked))
	}
	p.Warn(ctx)
}

// Warn tells the user what the checks found.
func (p *Prepared) Warn(ctx context.Context) { warnOfFindings(ctx, p.Checked) }

func warnOfFindings(ctx context.Context, checked check.Result) {
	warnings, _ := validate.Word(checked.Findings)
	for _, warning := range warnings {
		log.Warn(ctx, "%s", warning)
	}
}

// warnOfLosses tells of the objects that are let go and the data that is deleted. d is nil if nothing was rendered.
func warnOfLosses(ctx context.Context, d *draft.Draft, c plan.Change) {
	for _, detachment := range plan.Detachments(c.Steps()) {
		log.Info(ctx, "%s", detachment)
	}
	what := "this update deletes"
	if d != nil && d.HasUnknowns() {
		what = "depending on its unknown inputs, this update deletes"
		if c.Unconsented() != nil {
			log.Warn(ctx, "if it does delete data that allowDataLoss doesn't name, the update is refused")
		}
	}
	for _, warning := range review.Losses(what, c) {
		log.Warn(ctx, "%s", warning)
	}
}
