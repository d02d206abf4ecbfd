package draft

import (
	"context"
	"errors"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

func isAboutSchema(err error) bool {
	_, is := errors.AsType[*engine.SchemaError](err)
	return is
}

// SchemaViolation returns what values.schema.json would have said against the values, had it not been skipped.
func (d *Draft) SchemaViolation(ctx context.Context) string {
	if !d.Input.SkipSchema || d.Input.Chart.Literal || d.HasUnknowns() {
		return ""
	}
	strict := &Draft{Input: d.Input, at: d.at, lookups: d.at.Model.Lookups(ctx, true), variant: d.variant}
	strict.Input.SkipSchema = false
	strict.Input.PostRenderer = nil
	if _, err := strict.render(ctx, d.variant, nil); isAboutSchema(err) {
		return strings.TrimSpace(log.Shortened(ctx, strict.withoutSecrets(ctx, err)))
	}
	return ""
}
