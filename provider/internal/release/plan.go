package release

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// planChange plans the proposal's course, by the cluster and the run as they will be at its turn.
func (t *Task) planChange(ctx context.Context, want *Want, p *Proposal) (plan.Change, error) {
	request, err := t.requestFor(ctx, want, p)
	if err != nil {
		return plan.Change{}, err
	}
	cluster := t.Cluster
	if want.Draft.UnknownName {
		cluster = nil
	}
	if request, err = live.Survey(ctx, cluster, request); err != nil {
		return plan.Change{}, err
	}
	if p.preview && p.Draft != nil && !request.Offline {
		t.foresee(ctx, want, p, request.Live)
	}
	c := plan.Make(request)
	if p.preview && !p.rehearsal {
		c = t.asForeseen(ctx, c)
		request = c.Request
	}
	// If a rehearsal asked for objects, the release that is being replaced would leave them to it.
	if p.Action == Keep || p.rehearsal {
		return c, nil
	}
	certain := func(step plan.Step) bool { return !p.Draft.IsUnknown(step.Key()) }
	deletes := plan.Where(plan.With(c.Removals(), plan.Delete), plan.Step.LosesData)
	if p.Draft.HasUnknowns() {
		deletes = nil
	}
	request.Rivals = t.Peers.Announce(t.Release, object.Keys(plan.Objects(plan.Where(c.Writes, certain))), object.Keys(plan.Objects(deletes)))
	// What a predecessor gives up is no other release's.
	maps.DeleteFunc(request.Rivals, func(_ object.Key, rival plan.Rival) bool { return rival.Release == request.Predecessor })
	if len(request.Rivals) == 0 {
		return c, nil
	}
	return plan.Make(request), nil
}

func (t *Task) requestFor(ctx context.Context, want *Want, p *Proposal) (plan.Request, error) {
	request := t.Request(p.Operation)
	request.Target = Revisions(p.Record)[0]
	request.InEffect = Revisions(p.Earlier...)
	if replaced := want.Replaces.State; replaced != nil && replaced.Status.Release() != t.Release {
		request.Predecessor = replaced.Status.Release()
	}
	if p.Draft != nil {
		request.Folder = p.Draft.Folder
		request.Live = p.Draft.FolderLive
		if p.Draft.Record != nil {
			request.Schemas = check.Schemas(ctx, p.Draft.Model())
		}
	}
	switch {
	case p.Action == Keep:
		request.SparesEdits = t.Prior != nil && t.Prior.isSettled() && Unfinished(p.History.Latest(), t.Prior.Status.Revision) == ""
		return t.repairRequest(ctx, want, request)
	case !p.readable && t.Prior != nil:
		remembered := t.Prior.revision()
		remembered.Number = p.Revision - 1
		request.InEffect = []plan.Revision{remembered}
	case p.Action == Resume:
		request.InEffect = append(request.InEffect, request.Target)
	case len(p.History) == 0 && t.Prior != nil:
		// The records may have gone without the objects.
		request.InEffect = []plan.Revision{t.Prior.revision()}
		request.InEffect[0].Hooks = nil
	}
	request.Progress = ProgressOf(p.Record, p.Operation)
	isPassive := func(hook object.Hook) bool { return !hook.Runs() && !hook.IsTest() }
	if p.Operation == plan.Install && !p.preview && slices.ContainsFunc(p.Record.Hooks, isPassive) {
		request.Target.Generated = sync.OnceValue(func() diff.Fields { return p.Draft.Generated(ctx) })
	}
	return request, nil
}

func (t *Task) repairRequest(ctx context.Context, want *Want, request plan.Request) (plan.Request, error) {
	request.Operation = plan.Repair
	request.Target.Dropped = t.Before().Dropped
	request.Schemas = t.liveSchemas(ctx)
	if t.Cluster == nil || request.Folder.Chart != "" {
		return request, nil
	}
	catalog, err := t.Cluster.Catalog(ctx)
	if err == nil {
		request.Folder, err = want.Draft.Folder(catalog.Scope)
	}
	return request, err
}

// foresee takes out of found what a predecessor or a pending dependency will have deleted by the release's turn.
func (t *Task) foresee(ctx context.Context, want *Want, p *Proposal, found live.Objects) {
	if uninstall := want.Replaces.Uninstall; uninstall != nil {
		for _, step := range uninstall.Removals() {
			if step.Action == plan.Delete {
				delete(found, step.Key())
			}
		}
	}
	for key, entry := range found {
		if entry.Object == nil {
			continue
		}
		owner, owned := object.OwnerOf(entry.Object)
		isContainer := plan.IsContainer(key.GroupKind)
		leaving := want.Replaces.Uninstall != nil && owner == want.Replaces.Uninstall.Request.Release
		if !owned || owner == t.Release || !leaving && !p.Draft.Options.Model.Releases(ctx, owner, key) {
			continue
		}
		if isContainer && entry.Whole() != nil {
			// Whether or not it stays, no release will hold it.
			entry.Object = object.Object{Unstructured: entry.Whole()}.Annotated(map[string]string{object.Adoptable: "true"}).Unstructured
			found[key] = entry
		} else if !isContainer && !object.Kept(entry.Object) {
			delete(found, key)
		}
	}
}

// PlanUninstall plans the removal of the revisions in effect. With no records, it goes by the state.
func (t *Task) PlanUninstall(ctx context.Context, records []*storage.Record, progress plan.Progress) (plan.Change, error) {
	request := t.Request(plan.Uninstall)
	request.Progress = progress
	request.InEffect = Revisions(records...)
	request.Folder.Objects = object.Stubs(t.Before().Folder)
	if len(records) == 0 {
		request.InEffect = []plan.Revision{t.Before().revision()}
	}
	return t.Plan(ctx, request)
}
