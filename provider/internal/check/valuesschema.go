package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

var valuesSchemaCheck = Check{
	Name:  validate.ValuesSchema,
	Doc:   "The values fit the chart's `values.schema.json`.",
	Needs: []Need{NeedsRender, NeedsKnownInputs},
	Run:   checkValuesSchema,
}

// checkValuesSchema has something to find only if it is skipped, since the render fails otherwise. A skipped check still warns.
func checkValuesSchema(ctx context.Context, p *Prepared) (r Report, _ error) {
	if violation := p.Draft.SchemaViolation(ctx); violation != "" {
		r.add(validate.Fault{Detail: violation})
	}
	return r, nil
}
