package draft

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// explain words a failed render. It returns nil if a preview can't tell that `up` would fail too.
func (d *Draft) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, render.ErrLimit) {
		return err
	}
	text := log.Shortened(ctx, d.withoutSecrets(ctx, err))
	unanswered, incomplete := d.lookups.Unanswered(), d.at.Model.UnknownAPIs()
	_, isBadYAML := errors.AsType[*object.SyntaxError](err)
	blindLookups := d.at.Preview && d.at.Deployed && len(unanswered) > 0
	missedCRDs := engine.Failed(err, engine.Refusal) && len(d.lookups.MissedCRDs()) > 0
	switch needsAPIs := d.dependsOnAPIs(ctx, err); {
	case blindLookups && !isBadYAML:
		d.notChecked("the whole chart: a template failed after lookups of %s that could not be answered: %s", log.Some(unanswered, 4), text)
	case d.at.Preview && len(incomplete) > 0 && (needsAPIs || missedCRDs):
		d.notChecked("the whole chart: a template failed, and the APIs of %s are not known yet: %s", log.Some(incomplete, 4), text)
	case needsAPIs:
		return &MissingAPIs{Failure: errors.New(text), APIs: append(d.askedAPIs(ctx, err), d.lookups.MissedCRDs()...)}
	case missedCRDs:
		return &MissingAPIs{Failure: errors.New(text), APIs: d.lookups.MissedCRDs()}
	case errors.Is(err, render.ErrKubeVersion) && d.at.Model.Offline():
		return fmt.Errorf("%s, as far as an offline preview knows: set the provider's kubeVersion if that is wrong", text)
	case d.needsHelm4(ctx, err):
		return fmt.Errorf("%s\nThe chart needs Helm 4, whose engine gets past this: set helmVersion to 4", text)
	case isAboutSchema(err):
		return fmt.Errorf("%s\nIf the schema is what is wrong, add %s to skipChecks", strings.TrimSpace(text), validate.ValuesSchema)
	default:
		return errors.New(text)
	}
	return nil
}

// needsHelm4 reports whether Helm 4's engine renders a chart that Helm 3's fails on, or at least parses one that Helm 3's can't.
func (d *Draft) needsHelm4(ctx context.Context, failure error) bool {
	if d.Input.Chart.Helm == engine.Helm4 || d.Input.Chart.Literal {
		return false
	}
	chart, err := d.Input.Chart.ReadBy(engine.Helm4)
	if err != nil {
		return false
	}
	trial := &Draft{Input: d.Input, at: d.at, lookups: d.lookups}
	trial.Input.Chart = chart
	_, err = trial.render(ctx, d.variant, nil)
	if engine.Failed(failure, engine.Syntax) {
		return !engine.Failed(err, engine.Syntax) && ctx.Err() == nil
	}
	return err == nil
}
