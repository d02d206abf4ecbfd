package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

var serverDryRunCheck = Check{
	Name:  validate.ServerDryRun,
	Doc:   "The API server accepts a dry run of each write.",
	Needs: []Need{NeedsRender, NeedsCluster},
	Missed: func(r Release) string {
		if !r.ServerDryRun {
			return ""
		}
		return "what serverDryRun would find"
	},
	Run: checkDryRuns,
}

func checkDryRuns(_ context.Context, p *Prepared) (Report, error) {
	r := p.judged(validate.ServerDryRun)
	if p.ServerDryRun && len(p.Server.Unasked) > 0 {
		r.notChecked("a dry run of %s, for lack of the right to write them, or of a namespace or an API that is yet to come", log.Some(p.Server.Unasked, 4))
	}
	return r, nil
}
