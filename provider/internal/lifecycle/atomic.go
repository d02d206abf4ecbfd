package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// undo rolls a failed upgrade back, or uninstalls a failed install that is wholly our own.
func (t *Task) undo(ctx context.Context, want *Want, failed *step, state *State, cause error) (*State, error) {
	history, err := t.store().History(ctx)
	if err != nil {
		return state, errors.Join(cause, err)
	}
	if failed.lastGood() != nil {
		return t.rollBack(ctx, want, history, failed, state, cause)
	}
	if failed.record.Labels()[release.AdoptedLabel] != "" {
		return state, fmt.Errorf("%w\nThe release was not uninstalled, although it is atomic, because it was adopted", cause)
	}
	if err := t.remove(ctx, ctx, history, state, func() {}); err != nil {
		return state, fmt.Errorf("%w\nUninstalling the atomic release failed too: %w", cause, err)
	}
	if state.Status.Status = release.Uninstalled; t.Prior == nil {
		state = nil
	}
	return state, fmt.Errorf("%w\nThe release is atomic, so it was uninstalled", cause)
}

func (t *Task) rollBack(ctx context.Context, want *Want, history release.History, failed *step, state *State, cause error) (*State, error) {
	good := failed.lastGood()
	s := &step{
		course:  course{action: revise, revision: failed.revision + 1, operation: release.Rollback},
		history: history, record: good.Again(failed.revision + 1), earlier: append(slices.Clip(failed.earlier), failed.record),
	}
	labels := s.record.Labels()
	labels.ForgetProgress()
	if head, _ := history.LastGood(); !head.Ours() {
		// What Helm copied from an earlier revision doesn't describe this one.
		delete(labels, release.InputsLabel)
	}
	maps.Copy(labels, failed.record.Labels().Ownership())
	labels[release.OperationLabel] = string(release.Rollback)
	s.record.SetStatus(s.operation.Pending(), "Rollback under way")

	if err := t.store().Create(ctx, s.record); err != nil {
		return state, fmt.Errorf("%w\nRolling back failed too: %w", cause, err)
	}
	applier, back := t.applier(), *want
	back.Description = fmt.Sprintf("Rollback to %d", good.Revision())
	err := t.carryOut(ctx, applier, s)
	if err == nil {
		err = t.finish(ctx, &back, s)
	}
	if err != nil {
		state.Status.Revision = s.revision
		return state, errors.Join(fmt.Errorf("%w\nRolling back failed too: %w", cause, err), t.markFailed(ctx, s, err))
	}
	restored := *state
	restored.describe(s.record, nil, func(text string) string { return text })
	if t.Prior != nil {
		restored.Inputs, restored.Files, restored.CRDs = t.Prior.Inputs, t.Prior.Files, t.Prior.CRDs
		restored.SecretNotes = restored.SecretNotes || t.Prior.SecretNotes
	}
	restored.Folder, restored.Status, restored.Dropped, restored.LastApplied = state.Folder, t.statusOf(s.record), applier.Dropped, time.Now()
	restored.Unsettled = "the last attempt failed and was rolled back"
	return &restored, fmt.Errorf("%w\nThe release is atomic, so it was rolled back to revision %d", cause, good.Revision())
}
