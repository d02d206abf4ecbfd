package lifecycle

import (
	"context"
	"errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/rights"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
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
func (t *Task) checkRights(ctx context.Context, request rights.Request) (faults []validate.Fault, unchecked []string, err error) {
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
	faults, unchecked = rights.Check(ctx, server, request)
	return faults, unchecked, nil
}

// RequireRights fails unless the credentials may carry out a repair or an uninstall, which no draft is checked for.
func (t *Task) RequireRights(ctx context.Context, c change.Change, preview bool, recordVerbs ...string) error {
	if len(c.Steps())+len(recordVerbs) == 0 {
		return nil
	}
	faults, _, err := t.checkRights(ctx, rights.Request{Change: c, RecordVerbs: recordVerbs, Preview: preview})
	warnings, errs := validate.Word(validate.Settle(faults, t.SkipChecks))
	for _, warning := range warnings {
		report.Warn(ctx, "%s", warning)
	}
	if len(errs) > 0 {
		return errors.New("nothing was changed in release " + t.Release.String() + ":" + report.Lines(errs))
	}
	return err
}
