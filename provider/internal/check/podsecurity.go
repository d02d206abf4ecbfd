package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

var podSecurityCheck = Check{
	Name:  validate.PodSecurity,
	Doc:   "Each pod meets its namespace's Pod Security level.",
	Needs: []Need{NeedsRender},
	Run:   func(_ context.Context, p *Prepared) (Report, error) { return p.judged(validate.PodSecurity), nil },
}
