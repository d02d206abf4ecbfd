package draft

import (
	"context"
	"errors"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

func isAboutSchema(err error) bool {
	_, is := errors.AsType[*engine.SchemaError](err)
	return is
}

// skippedSchema finds what values.schema.json would have said, since a skipped check still warns.
func (c *checker) skippedSchema(ctx context.Context) {
	if !c.in.SkipSchema || c.in.Chart.Literal || c.HasUnknowns() {
		return
	}
	strict := &Draft{in: c.in, at: c.at, lookups: c.at.Model.Lookups(ctx, true), variant: c.variant}
	strict.in.SkipSchema = false
	strict.in.PostRenderer = nil
	if _, err := strict.render(ctx, c.variant, nil); isAboutSchema(err) {
		c.add(validate.Fault{Check: validate.ValuesSchema, Detail: strings.TrimSpace(log.Shortened(ctx, strict.withoutSecrets(ctx, err)))})
	}
}
