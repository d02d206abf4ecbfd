package release

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/rbac"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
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

// checkRights finds what the credentials may not do. The model is nil if it is the cluster as it is.
func (t *Task) checkRights(ctx context.Context, request rbac.Request) (faults []validate.Fault, unchecked []string, err error) {
	if request.Change.Request.Offline {
		return nil, nil, nil
	}
	if request.Model == nil {
		catalog, err := t.Cluster.Catalog(ctx)
		if err != nil {
			return nil, nil, err
		}
		request.Model = model.New(model.Live(t.Cluster, catalog), nil)
	}
	server, err := ask.Of(t.Cluster)
	if err != nil {
		return nil, nil, err
	}
	request.Records = t.Records().API()
	faults, unchecked = rbac.Check(ctx, server, request)
	return faults, unchecked, nil
}

// requireRepairRights is RequireRights for a repair, whose preview counts on what pending dependencies grant.
func (t *Task) requireRepairRights(ctx context.Context, want *Want, p *Proposal) (err error) {
	request := rbac.Request{Change: p.Change, Preview: p.preview}
	if p.preview && len(p.Change.Steps()) > 0 {
		if request.Model, err = want.Surroundings.Model(ctx, true); err != nil {
			return err
		}
	}
	return t.RequireRights(ctx, request)
}

// RequireRights fails unless the credentials may carry out a repair or an uninstall, which no draft is checked for.
func (t *Task) RequireRights(ctx context.Context, request rbac.Request) error {
	if len(request.Change.Steps())+len(request.RecordVerbs) == 0 {
		return nil
	}
	faults, _, err := t.checkRights(ctx, request)
	warnings, errs := validate.Word(validate.Settle(faults, t.SkipChecks))
	for _, warning := range warnings {
		log.Warn(ctx, "%s", warning)
	}
	if len(errs) > 0 {
		return errors.New("nothing was changed in release " + t.Release.String() + ":" + log.Lines(errs))
	}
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
