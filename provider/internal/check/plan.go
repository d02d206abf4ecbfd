package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// planCheck is not in All, since it can't be skipped.
var planCheck = Check{
	Name:  validate.Plan,
	Doc:   "helmchain may take over and delete what the change does, and can order and record it.",
	Needs: []Need{NeedsRender},
	Run:   checkPlan,
}

func checkPlan(_ context.Context, p *Prepared) (r Report, _ error) {
	d := p.Draft
	r.add(refusals(p)...)
	if _, err := order.Install(d.Record.Objects, d.Folder.Objects); err != nil && !d.HasUnknowns() {
		r.add(validate.Fault{Detail: err.Error()})
	}
	if err := d.Record.Fit(); err != nil {
		r.add(validate.Fault{Detail: err.Error()})
	}
	return r, nil
}

func refusals(p *Prepared) (faults []validate.Fault) {
	if p.Draft.Unknown[diff.Everything] != nil || p.Draft.Input.UnknownName {
		return nil
	}
	for _, step := range plan.With(p.Change.Steps(), plan.Refuse) {
		faults = append(faults, validate.Faultf(step.Declared, "%s", step.Reason))
	}
	for _, e := range p.Timeline.Entries {
		isHeldBack := e.Due && e.Step.Action == plan.Keep && e.Step.Warn
		// The update says so at the hook's turn.
		if isHeldBack && p.Preview {
			faults = append(faults, validate.Faultf(e.Object, "this hook is not written").Harmless(e.Step.Reason))
		}
	}
	return faults
}
