package release

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// recordVerbs lists what a proposal does to the release's records, beyond reading them.
func recordVerbs(p *Proposal, maxHistory int) []string {
	var verbs []string
	if p.Action == Revise {
		verbs = append(verbs, "create")
	}
	if p.Action != Keep {
		verbs = append(verbs, "update")
	}
	if p.Action == Revise && maxHistory > 0 && len(p.History) >= maxHistory {
		verbs = append(verbs, "delete")
	}
	return verbs
}

// requireRepairRights is RequireRights for a repair, whose preview counts on what pending dependencies grant.
func (t *Task) requireRepairRights(ctx context.Context, want *Want, p *Proposal) (err error) {
	request := check.Release{Change: p.Change, Preview: p.preview}
	if p.preview && len(p.Change.Steps()) > 0 {
		if request.Model, err = want.Surroundings.Model(ctx, true); err != nil {
			return err
		}
	}
	return t.RequireRights(ctx, request)
}

// RequireRights fails unless the credentials may carry out a repair or an uninstall, which no draft is checked for.
func (t *Task) RequireRights(ctx context.Context, request check.Release) error {
	if len(request.Change.Steps())+len(request.RecordVerbs) == 0 {
		return nil
	}
	if request.Model == nil && !request.Change.Request.Offline {
		catalog, err := t.Cluster.Catalog(ctx)
		if err != nil {
			return err
		}
		request.Model = model.New(model.Live(t.Cluster, catalog), nil)
	}
	request.Records = t.Records().API()
	request.SkipChecks = t.SkipChecks
	_, err := check.Run(ctx, request)
	return err
}

// asForeseen plans a Change again if it takes something for data only because a preview's credentials can't read it,
// and those are not the ones that deploy.
func (t *Task) asForeseen(ctx context.Context, c plan.Change) plan.Change {
	if !slices.ContainsFunc(c.Losses(), func(step plan.Step) bool { return apierrors.IsForbidden(step.UnknownData) }) {
		return c
	}
	server, err := ask.Of(t.Cluster)
	if err != nil {
		return c
	}
	deploys, err := server.May(ctx, ask.Right{Verb: "create", Resource: t.Records().API().Resource, Namespace: t.Release.Namespace})
	c.Request.ReadOnly = !deploys && err == nil
	return plan.Make(c.Request)
}
