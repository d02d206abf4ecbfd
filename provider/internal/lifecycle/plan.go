package lifecycle

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// planChange plans the proposal's course, by the cluster and the run as they will be at its turn.
func (t *Task) planChange(ctx context.Context, want *Want, p *Proposal) (change.Change, error) {
	request, err := t.requestFor(ctx, want, p)
	if err != nil {
		return change.Change{}, err
	}
	cluster := t.Cluster
	if want.Draft.UnknownName {
		cluster = nil
	}
	if request, err = live.Survey(ctx, cluster, request); err != nil {
		return change.Change{}, err
	}
	if p.preview && p.Draft != nil && !request.Offline {
		t.foresee(ctx, want, p, request.Live)
	}
	c := change.Plan(request)
	if p.preview && !p.rehearsal {
		c = t.asForeseen(ctx, c)
		request = c.Request
	}
	// If a rehearsal asked for objects, the release that is being replaced would leave them to it.
	if p.Action == Keep || p.rehearsal {
		return c, nil
	}
	certain := func(step change.Step) bool { return !p.Draft.IsUncertain(step.Key()) }
	deletes := change.Where(change.With(c.Removals(), change.Delete), change.Step.LosesData)
	if p.Draft.HasUnknowns() {
		deletes = nil
	}
	request.Rivals = t.Peers.Announce(t.Release, object.Keys(change.Objects(change.Where(c.Writes, certain))), object.Keys(change.Objects(deletes)))
	// What a predecessor gives up is no other release's.
	maps.DeleteFunc(request.Rivals, func(_ object.Key, rival change.Rival) bool { return rival.Release == request.Predecessor })
	if len(request.Rivals) == 0 {
		return c, nil
	}
	return change.Plan(request), nil
}

func (t *Task) requestFor(ctx context.Context, want *Want, p *Proposal) (change.Request, error) {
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
			request.Schemas = p.Draft.Schemas(ctx)
		}
	}
	switch {
	case p.Action == Keep:
		request.SparesEdits = t.Prior != nil && t.Prior.isSettled() && Unfinished(p.History.Latest(), t.Prior.Status.Revision) == ""
		return t.repairRequest(ctx, want, request)
	case !p.readable && t.Prior != nil:
		remembered := t.Prior.revision()
		remembered.Number = p.Revision - 1
		request.InEffect = []change.Revision{remembered}
	case p.Action == Resume:
		request.InEffect = append(request.InEffect, request.Target)
	case len(p.History) == 0 && t.Prior != nil:
		// The records may have gone without the objects.
		request.InEffect = []change.Revision{t.Prior.revision()}
		request.InEffect[0].Hooks = nil
	}
	request.Progress = ProgressOf(p.Record, p.Operation)
	isPassive := func(hook object.Hook) bool { return !hook.Runs() && !hook.IsTest() }
	if p.Operation == change.Install && !p.preview && slices.ContainsFunc(p.Record.Hooks, isPassive) {
		request.Target.Generated = sync.OnceValue(func() diff.Fields { return p.Draft.Generated(ctx) })
	}
	return request, nil
}

func (t *Task) repairRequest(ctx context.Context, want *Want, request change.Request) (change.Request, error) {
	request.Operation = change.Repair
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
			if step.Action == change.Delete {
				delete(found, step.Key())
			}
		}
	}
	for key, entry := range found {
		if entry.Object == nil {
			continue
		}
		owner, owned := object.OwnerOf(entry.Object)
		isContainer := change.IsContainer(key.GroupKind)
		leaving := want.Replaces.Uninstall != nil && owner == want.Replaces.Uninstall.Request.Release
		if !owned || owner == t.Release || !leaving && !p.Draft.GivenUp(ctx, owner, key) {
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
func (t *Task) PlanUninstall(ctx context.Context, records []*release.Record, progress change.Progress) (change.Change, error) {
	request := t.Request(change.Uninstall)
	request.Progress = progress
	request.InEffect = Revisions(records...)
	request.Folder.Objects = object.Stubs(t.Before().Folder)
	if len(records) == 0 {
		request.InEffect = []change.Revision{t.Before().revision()}
	}
	return t.Plan(ctx, request)
}
