package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

var limitRangeCheck = Check{
	Name:  validate.LimitRange,
	Doc:   "Each pod and volume claim is within its namespace's LimitRanges.",
	Needs: []Need{NeedsRender},
	Run:   func(_ context.Context, p *Prepared) (Report, error) { return p.judged(validate.LimitRange), nil },
}
