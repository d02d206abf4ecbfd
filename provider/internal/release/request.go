package release

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// requestFor says what the plan is to bring about, and from which revisions. It lacks what the cluster holds.
func requestFor(ctx context.Context, s Spec, o Observed, t Target) (plan.Request, error) {
	switch {
	case s.Goal == Uninstall:
		return uninstallRequest(s, o, time.Now()), nil
	case s.Goal == FindDrift:
		folder, err := deployedFolder(ctx, s)
		return driftRequest(ctx, s, t.Record, folder), err
	case t.Action == Keep:
		return repairRequest(ctx, s, o, t)
	}
	request := deployRequest(s, o, t)
	if t.Draft.Record != nil {
		request.Schemas = check.Schemas(ctx, t.Draft.Model())
	}
	isPassive := func(hook object.Hook) bool { return !hook.Runs() && !hook.IsTest() }
	installs := s.Mode == Apply && t.Operation == plan.Install
	if installs && slices.ContainsFunc(t.Record.Hooks, isPassive) {
		request.Target.Generated = sync.OnceValue(func() diff.Fields { return t.Draft.Generated(ctx) })
	}
	return request, nil
}

func newRequest(s Spec, operation plan.Operation) plan.Request {
	return plan.Request{Operation: operation, Release: s.Release, Stack: s.Owner.Stack, Policy: s.Policy}
}

// targetRequest is what an install, an upgrade and a repair have in common.
func targetRequest(s Spec, t Target, operation plan.Operation) plan.Request {
	request := newRequest(s, operation)
	request.Target = revisionOf(t.Record)
	request.InEffect = revisionsOf(t.Earlier)
	request.Rewritten = s.Before().Rewritten
	if replaced := s.Replaces.State; replaced != nil && replaced.Status.Release() != s.Release {
		request.Predecessor = replaced.Status.Release()
	}
	if t.Draft != nil {
		request.Folder = t.Draft.Folder
		request.Live = t.Draft.FolderLive
	}
	return request
}

// deployRequest is for an install or an upgrade, whether it is new or resumed.
func deployRequest(s Spec, o Observed, t Target) plan.Request {
	request := targetRequest(s, t, t.Operation)
	request.Progress = progressOf(t.Record, t.Operation)
	switch {
	case !o.Readable && s.Prior != nil:
		stored := s.Prior.revision()
		stored.Number = t.Revision - 1
		request.Presumed = presumedLive(s.Prior, t.Deployed)
		request.InEffect = []plan.Revision{stored}
	case t.Action == Resume:
		request.InEffect = append(request.InEffect, request.Target)
	case len(o.History) == 0 && s.Prior != nil:
		// The records may have gone without the objects.
		stored := s.Prior.revision()
		stored.Hooks = nil
		request.InEffect = []plan.Revision{stored}
	}
	return request
}

// repairRequest is for an update that keeps the newest revision.
func repairRequest(ctx context.Context, s Spec, o Observed, t Target) (plan.Request, error) {
	request := targetRequest(s, t, plan.Repair)
	request.Target.Dropped = s.Before().Dropped
	request.SparesEdits = s.Prior != nil && s.Prior.isSettled() && unfinished(o.History.Latest(), s.Prior.Status.Revision) == ""
	request.Schemas = liveSchemas(ctx, s)
	if s.offline() || t.Draft != nil {
		return request, nil
	}
	var err error
	request.Folder, err = readFolder(ctx, s, s.Render)
	return request, err
}

// driftRequest is for the repair that a refresh or an import plans, to see how the cluster differs from a record.
func driftRequest(ctx context.Context, s Spec, record *storage.Record, folder plan.Folder) plan.Request {
	request := newRequest(s, plan.Repair)
	request.Target = plan.Revision{Number: record.Revision(), Objects: record.Objects, Hooks: record.Hooks, Dropped: s.Before().Dropped}
	request.Folder = folder
	request.Schemas = liveSchemas(ctx, s)
	return request
}

// uninstallRequest removes the revisions in effect. With no records, it goes by the state.
func uninstallRequest(s Spec, o Observed, now time.Time) plan.Request {
	request := newRequest(s, plan.Uninstall)
	request.Folder.Objects = object.Stubs(s.Before().Folder)
	if len(o.InEffect) == 0 {
		request.InEffect = []plan.Revision{s.Before().revision()}
		return request
	}
	request.InEffect = revisionsOf(o.InEffect)
	if s.Mode == Apply {
		request.Progress = destroyProgress(o.History.Latest(), s.Before().LastApplied.UnixNano(), now)
	}
	return request
}

// PlanUndo plans taking back the target, which has just failed: by the rollback with a given record, or if that is nil by an uninstall.
func (p *Prepared) PlanUndo(ctx context.Context, rollback *storage.Record) (plan.Change, error) {
	failed := p.Change.Request
	request := newRequest(p.Spec, plan.Uninstall)
	request.Undo = true
	request.Found = failed.Live
	request.InEffect = append(revisionsOf(p.Earlier), revisionOf(p.Record))
	request.Progress = progressOf(p.Record, plan.Uninstall)
	if rollback != nil {
		request.Operation = plan.Rollback
		request.Target = revisionOf(rollback)
		request.Folder = failed.Folder
		request.Schemas = failed.Schemas
		request.Progress = progressOf(rollback, plan.Rollback)
	}
	c, err := surveyAndPlan(ctx, p.Spec.Cluster.Client, request)
	if err != nil {
		return c, err
	}
	return c, c.Err()
}

func revisionOf(record *storage.Record) plan.Revision {
	return plan.Revision{
		Number: record.Revision(), Objects: record.Objects, Hooks: record.Hooks, Existed: record.Existed(), GeneratedSecrets: record.GeneratedSecrets,
		Deployed: slices.Contains([]string{storage.Deployed, storage.Superseded, storage.Uninstalling}, record.Status()),
	}
}

func revisionsOf(records []*storage.Record) []plan.Revision {
	revisions := make([]plan.Revision, len(records))
	for i, record := range records {
		revisions[i] = revisionOf(record)
	}
	return revisions
}

// progressOf returns how far earlier tries got with the operation that a record is for.
func progressOf(record *storage.Record, operation plan.Operation) plan.Progress {
	labels := record.Labels()
	return plan.Progress{
		Revision: record.Revision(), Attempt: strconv.FormatInt(record.Helm.Info.LastDeployed.Unix(), 10),
		Pre: labels.Ran("pre-" + string(operation)), Post: labels.Ran("post-" + string(operation)), Tests: labels.Ran(object.TestEvent),
	}
}

// liveSchemas gives those of the custom kinds as the cluster has them now.
func liveSchemas(ctx context.Context, s Spec) func(schema.GroupKind) *validate.Schema {
	if s.offline() {
		return nil
	}
	cluster, err := liveModel(ctx, s)
	if err != nil {
		// The next read fails too, and says why.
		return nil
	}
	return check.Schemas(ctx, cluster)
}

// liveModel is the cluster as it is, without what the dependencies have yet to bring.
func liveModel(ctx context.Context, s Spec) (*model.Model, error) {
	catalog, err := s.Cluster.Client.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	return model.New(model.Live(s.Cluster.Client, catalog), nil), nil
}

// readFolder reads a chart's crds/ without rendering it.
func readFolder(ctx context.Context, s Spec, in draft.Input) (plan.Folder, error) {
	catalog, err := s.Cluster.Client.Catalog(ctx)
	if err != nil {
		return plan.Folder{}, err
	}
	return in.Folder(catalog.Scope)
}
