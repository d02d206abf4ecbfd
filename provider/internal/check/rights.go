package check

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/rbac"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
)

var rightsCheck = Check{
	Name:  "rights",
	Doc:   "The credentials may do all that the change needs.",
	Needs: []Need{NeedsCluster},
	Run:   checkRights,
}

func checkRights(ctx context.Context, p *Prepared) (r Report, _ error) {
	doesNothing := len(p.Change.Steps())+len(p.RecordVerbs) == 0
	// A release whose name is unknown is planned offline, even if there is a cluster.
	if doesNothing || p.Change.Request.Offline {
		return r, nil
	}
	server, err := ask.Of(p.Model.Cluster)
	if err != nil {
		return r, err
	}
	request := rbac.Request{Change: p.Change, Model: p.Model, Records: p.Records, RecordVerbs: p.RecordVerbs, Preview: p.Preview && !p.Final}
	r.Findings, r.NotChecked = rbac.Check(ctx, server, request)
	if p.Draft != nil {
		// The update may not have these objects at all.
		r.Findings = slices.DeleteFunc(r.Findings, func(f validate.Fault) bool { return f.Object.Name != "" && p.Draft.IsUnknown(f.Object) })
	}
	return r, nil
}
