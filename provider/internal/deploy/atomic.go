package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// undo rolls a failed upgrade back, or uninstalls a failed install that is wholly our own.
func (o *operation) undo(ctx context.Context, failed *lifecycle.Proposal, state *lifecycle.State, cause error) (*lifecycle.State, error) {
	history, err := o.Records().History(ctx)
	if err != nil {
		return state, errors.Join(cause, err)
	}
	records := append(slices.Clip(failed.Earlier), failed.Record)
	if failed.LastGood() != nil {
		return o.rollBack(ctx, history, records, failed, state, cause)
	}
	if failed.Record.Labels()[release.AdoptedLabel] != "" {
		return state, fmt.Errorf("%w\nThe release was not uninstalled, although it is atomic, because it was adopted", cause)
	}
	request := o.Request(change.Uninstall)
	request.Undo = true
	request.Found = failed.Change.Request.Live
	request.InEffect = lifecycle.Revisions(records...)
	request.Progress = lifecycle.ProgressOf(failed.Record, change.Uninstall)
	c, err := o.planUndo(ctx, request)
	if err == nil {
		err = o.remove(ctx, ctx, c, failed.Record, history, func() {})
	}
	if err != nil {
		return state, fmt.Errorf("%w\nUninstalling the atomic release failed too: %w", cause, err)
	}
	if state.Status.Status = release.Uninstalled; o.Prior == nil {
		state = nil
	}
	return state, fmt.Errorf("%w\nThe release is atomic, so it was uninstalled", cause)
}

func (o *operation) planUndo(ctx context.Context, request change.Request) (change.Change, error) {
	c, err := o.Plan(ctx, request)
	if err != nil {
		return c, err
	}
	return c, c.Err()
}

func (o *operation) rollBack(ctx context.Context, history release.History, records []*release.Record, failed *lifecycle.Proposal,
	state *lifecycle.State, cause error,
) (*lifecycle.State, error) {
	good := failed.LastGood()
	p := &lifecycle.Proposal{
		Course:  lifecycle.Course{Action: lifecycle.Revise, Revision: failed.Revision + 1, Operation: change.Rollback},
		History: history, Record: good.Again(failed.Revision + 1), Earlier: records,
	}
	labels := p.Record.Labels()
	labels.ForgetProgress()
	if head, _ := history.LastGood(); !head.Ours() {
		// What Helm copied from an earlier revision doesn't describe this one.
		delete(labels, release.InputsLabel)
	}
	maps.Copy(labels, failed.Record.Labels().Ownership())
	labels[release.OperationLabel] = string(change.Rollback)
	p.Record.SetStatus(release.Pending(change.Rollback), "Rollback under way")

	request := o.Request(change.Rollback)
	request.Undo = true
	request.Found = failed.Change.Request.Live
	request.InEffect = lifecycle.Revisions(records...)
	request.Target = lifecycle.Revisions(p.Record)[0]
	request.Folder = failed.Change.Request.Folder
	request.Schemas = failed.Change.Request.Schemas
	request.Progress = lifecycle.ProgressOf(p.Record, change.Rollback)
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
