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
