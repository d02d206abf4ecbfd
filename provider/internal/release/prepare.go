// Package release works out what is to be done with one release. It only reads: a preview prints what Prepare returns, and
// package deploy carries it out.
package release

import (
	"cmp"
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Prepared is a release with all that its preview or its update needs. After a failure it is filled in as far as Prepare got.
type Prepared struct {
	// Spec has the fetched chart.
	Spec Spec
	// UnknownChart says that it is not known yet which chart is meant, so that there was nothing to prepare.
	UnknownChart bool
	Observed
	Target
	Change  plan.Change
	Checked check.Result

	// A preview of Deploy has these. Objects is masked YAML, for a report. Forecast is nil after a failure.
	Review   review.Release
	Objects  []byte
	Forecast *Forecast
}

// Prepare fetches, observes, renders, plans, checks and reviews a release. Its first result is never nil.
func Prepare(ctx context.Context, s Spec) (*Prepared, error) {
	s, err := fetchChart(ctx, s)
	p := &Prepared{Spec: s, Review: heading(ctx, s)}
	p.UnknownChart = err == nil && s.lacksChart()
	if err != nil || p.UnknownChart {
		return p, err
	}

	ctx = s.Bounded(ctx)
	p.Observed, err = observe(ctx, s)
	if err == nil && !p.NotOurs {
		p.Target, err = renderTarget(ctx, s, p.Observed)
	}
	if err == nil && p.needsPlan() {
		p.Change, err = planChange(ctx, s, p.Observed, p.Target)
	}
	if err == nil && p.needsPlan() {
		p.Checked, err = runChecks(ctx, s, p.Observed, p.Target, p.Change)
	}

	// Only the plan shows that a release which seems new has objects, and so perhaps records in another namespace.
	elsewhere, searchErr := findRecordsElsewhere(ctx, s, p.Observed, p.Change)
	if len(elsewhere) > 0 {
		s.elsewhere = elsewhere
		return Prepare(ctx, s)
	}
	err = cmp.Or(err, searchErr)
	isPreview := s.Goal == Deploy && s.Mode == Preview
	if isReviewed := isPreview || p.hasStrictRisks(); !isReviewed || s.recheck {
		return p, WithCause(ctx, err)
	}

	var reviewErr error
	p.Review, p.Objects, reviewErr = reviewChange(ctx, *p, err)
	err = cmp.Or(err, reviewErr, p.refuseStrictRisks())
	if !isPreview {
		return p, WithCause(ctx, err)
	}
	if err == nil {
		p.Forecast = forecast(ctx, *p)
	}
	return p, err
}

// needsPlan reports whether there is a revision to bring about, or a release to uninstall, for which the state is enough.
func (p *Prepared) needsPlan() bool {
	return p.Record != nil || p.Spec.Goal == Uninstall && !p.NotOurs
}
