package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

var immutableCheck = Check{
	Name:  validate.Immutable,
	Doc:   "No update changes a field that can't change.",
	Needs: []Need{NeedsRender},
	Run:   checkImmutable,
}

func checkImmutable(_ context.Context, p *Prepared) (Report, error) {
	r := p.judged(validate.Immutable)
	if len(p.Unread) > 0 {
		r.notChecked("the owners and immutable fields of %s, which could not be read", log.Some(p.Unread, 4))
	}
	return r, nil
}
