package draft

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// explain words a failed render. If a preview can't tell that `up` would fail too, that is no error but something not checked.
func explain(ctx context.Context, r renderer, failure error) (notChecked []string, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if errors.Is(failure, render.ErrLimit) {
		return nil, failure
	}
	text := log.Shortened(ctx, withoutSecrets(ctx, r, failure))
	unanswered := r.lookups.Unanswered()
	unknownAPIs := r.options.Model.UnknownAPIs()
	_, isBadYAML := errors.AsType[*object.SyntaxError](failure)
	mayLackLookup := r.options.Preview && r.options.Deployed && len(unanswered) > 0 && !isBadYAML
	missedCRDs := engine.Failed(failure, engine.Refusal) && len(r.lookups.MissedCRDs()) > 0
	needsAPIs := dependsOnAPIs(ctx, r, failure)
	mayGetAPIs := r.options.Preview && len(unknownAPIs) > 0 && (needsAPIs || missedCRDs)
	hasOfflineVersion := r.options.Model.Offline() && !r.options.Model.IsAssumed()
	switch {
	case mayLackLookup:
		return []string{fmt.Sprintf("the whole chart: a template failed after lookups of %s that could not be answered: %s", log.Some(unanswered, 4), text)}, nil
	case mayGetAPIs:
		return []string{fmt.Sprintf("the whole chart: a template failed, and the APIs of %s are not known yet: %s", log.Some(unknownAPIs, 4), text)}, nil
	case needsAPIs:
		return nil, &MissingAPIs{Failure: errors.New(text), APIs: append(askedAPIs(ctx, r, failure), r.lookups.MissedCRDs()...)}
	case missedCRDs:
		return nil, &MissingAPIs{Failure: errors.New(text), APIs: r.lookups.MissedCRDs()}
	case errors.Is(failure, render.ErrKubeVersion) && hasOfflineVersion:
		return nil, fmt.Errorf("%s\nThat is the version that an offline preview assumes: set the provider's kubeVersion if that is wrong", text)
	case needsHelm4(ctx, r, failure):
		return nil, fmt.Errorf("%s\nThe chart needs Helm 4, whose engine gets past this: set helmVersion to 4", text)
	case isAboutSchema(failure):
		return nil, fmt.Errorf("%s\nIf the schema is what is wrong, add schema to skipChecks", strings.TrimSpace(text))
	}
	return nil, errors.New(text)
}

// needsHelm4 reports whether Helm 4's engine renders a chart that Helm 3's fails on, or at least parses one that Helm 3's can't.
func needsHelm4(ctx context.Context, r renderer, failure error) bool {
	if r.in.Chart.Helm == engine.Helm4 || r.in.Chart.Literal {
		return false
	}
	chart, err := r.in.Chart.ReadBy(engine.Helm4)
	if err != nil {
		return false
	}
	r.in.Chart = chart
	_, err = r.render(ctx, nil)
	if engine.Failed(failure, engine.Syntax) {
		return !engine.Failed(err, engine.Syntax) && ctx.Err() == nil
	}
	return err == nil
}

func isAboutSchema(err error) bool {
	_, is := errors.AsType[*engine.SchemaError](err)
	return is
}

// SchemaViolation returns what values.schema.json would have said against the values, had it not been skipped.
func (d *Draft) SchemaViolation(ctx context.Context) string {
	if !d.Input.SkipSchema || d.Input.Chart.Literal {
		return ""
	}
	strict := d.renderer
	strict.lookups = d.FolderModel.Lookups(ctx, true)
	strict.in.SkipSchema = false
	strict.in.PostRenderer = nil
	if _, err := strict.render(ctx, nil); isAboutSchema(err) {
		return strings.TrimSpace(log.Shortened(ctx, withoutSecrets(ctx, strict, err)))
	}
	return ""
}
