package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var duplicatesCheck = Check{
	Name:  "duplicates",
	Doc:   "No object is defined twice, and no node port is used twice.",
	Needs: []Need{NeedsRender},
	Run:   checkDuplicates,
}

func checkDuplicates(_ context.Context, p *Prepared) (r Report, _ error) {
	objects := p.Draft.Record.Objects
	r.add(validate.Duplicates(objects, p.Draft.Options.Operation == plan.Install)...)
	r.add(validate.NodePorts(object.Unique(objects))...)
	return r, nil
}
