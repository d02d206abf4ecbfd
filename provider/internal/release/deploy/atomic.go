package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// undo rolls a failed upgrade back, or uninstalls a failed install that is wholly our own.
func (o *operation) undo(ctx context.Context, failed *release.Proposal, state *release.State, cause error) (*release.State, error) {
	history, err := o.Records().History(ctx)
	if err != nil {
		return state, errors.Join(cause, err)
	}
	records := append(slices.Clip(failed.Earlier), failed.Record)
	if failed.LastGood() != nil {
		return o.rollBack(ctx, history, records, failed, state, cause)
	}
	if failed.Record.Labels()[storage.AdoptedLabel] != "" {
		return state, fmt.Errorf("%w\nThe release was not uninstalled, although it is atomic, because it was adopted", cause)
	}
	request := o.Request(plan.Uninstall)
	request.Undo = true
	request.Found = failed.Change.Request.Live
	request.InEffect = release.Revisions(records...)
	request.Progress = release.ProgressOf(failed.Record, plan.Uninstall)
	c, err := o.planUndo(ctx, request)
	if err == nil {
		err = o.remove(ctx, ctx, c, failed.Record, history, func() {})
	}
	if err != nil {
		return state, fmt.Errorf("%w\nUninstalling the atomic release failed too: %w", cause, err)
	}
	if state.Status.Status = storage.Uninstalled; o.Prior == nil {
		state = nil
	}
	return state, fmt.Errorf("%w\nThe release is atomic, so it was uninstalled", cause)
}

func (o *operation) planUndo(ctx context.Context, request plan.Request) (plan.Change, error) {
	c, err := o.Plan(ctx, request)
	if err != nil {
		return c, err
	}
	return c, c.Err()
}

func (o *operation) rollBack(ctx context.Context, history storage.History, records []*storage.Record, failed *release.Proposal,
	state *release.State, cause error,
) (*release.State, error) {
	good := failed.LastGood()
	p := &release.Proposal{
		Course:  release.Course{Action: release.Revise, Revision: failed.Revision + 1, Operation: plan.Rollback},
		History: history, Record: good.Again(failed.Revision + 1), Earlier: records,
	}
	labels := p.Record.Labels()
	labels.ForgetProgress()
	if head, _ := history.LastGood(); !head.Ours() {
		// What Helm copied from an earlier revision doesn't describe this one.
		delete(labels, storage.InputsLabel)
	}
	maps.Copy(labels, failed.Record.Labels().Ownership())
	labels[storage.OperationLabel] = string(plan.Rollback)
	p.Record.SetStatus(storage.Pending(plan.Rollback), "Rollback under way")

	request := o.Request(plan.Rollback)
	request.Undo = true
	request.Found = failed.Change.Request.Live
	request.InEffect = release.Revisions(records...)
	request.Target = release.Revisions(p.Record)[0]
	request.Folder = failed.Change.Request.Folder
	request.Schemas = failed.Change.Request.Schemas
	request.Progress = release.ProgressOf(p.Record, plan.Rollback)
	c, err := o.planUndo(ctx, request)
	if err == nil {
		err = o.store().Create(ctx, p.Record)
	}
	if err != nil {
		return state, fmt.Errorf("%w\nRolling back failed too: %w", cause, err)
	}
	applier := o.applier(p.Record)
	if err = applier.Run(ctx, c); err == nil {
		err = o.finish(ctx, p, fmt.Sprintf("Rollback to %d", good.Revision()))
	}
	if err != nil {
		state.Status.Revision = p.Revision
		return state, errors.Join(fmt.Errorf("%w\nRolling back failed too: %w", cause, err), o.markFailed(ctx, p, err))
	}
	restored := *state
	restored.Describe(ctx, p.Record, nil, draft.Promise{})
	if o.Prior != nil {
		restored.Inputs, restored.Files, restored.CRDs = o.Prior.Inputs, o.Prior.Files, o.Prior.CRDs
		restored.APIs, restored.Promised, restored.Declared = o.Prior.APIs, o.Prior.Promised, o.Prior.Declared
		restored.SecretAPIs = o.Prior.SecretAPIs
		restored.SecretNotes = restored.SecretNotes || o.Prior.SecretNotes
	}
	restored.Folder = state.Folder
	restored.Status = o.StatusOf(p.Record)
	restored.Dropped = applier.Dropped
	restored.LastApplied = time.Now()
	restored.Unsettled = "the last attempt failed and was rolled back"
	return &restored, fmt.Errorf("%w\nThe release is atomic, so it was rolled back to revision %d", cause, good.Revision())
}
