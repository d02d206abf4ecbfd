package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// undo rolls a failed upgrade back, or uninstalls a failed install that is wholly our own.
func undo(ctx context.Context, records store.Store, failed *release.Prepared, state *release.State, cause error) (*release.State, error) {
	history, err := records.History(ctx)
	if err != nil {
		return state, errors.Join(cause, err)
	}
	if failed.LastGood() != nil {
		return rollBack(ctx, records, failed, history, state, cause)
	}
	if failed.Record.Labels()[storage.AdoptedLabel] != "" {
		return state, fmt.Errorf("%w\nThe release was not uninstalled, although it is atomic, because it was adopted", cause)
	}
	c, err := failed.PlanUndo(ctx, nil)
	if err == nil {
		err = removal{spec: failed.Spec, records: records, change: c, latest: failed.Record, history: history}.run(ctx, ctx)
	}
	if err != nil {
		return state, fmt.Errorf("%w\nUninstalling the atomic release failed too: %w", cause, err)
	}
	state.Status.Status = storage.Uninstalled
	if failed.Spec.Prior == nil {
		state = nil
	}
	return state, fmt.Errorf("%w\nThe release is atomic, so it was uninstalled", cause)
}

func rollBack(ctx context.Context, records store.Store, failed *release.Prepared, history storage.History, state *release.State, cause error,
) (*release.State, error) {
	s := failed.Spec
	good := failed.LastGood()
	record := rollbackRecord(good, failed.Record, history)
	c, err := failed.PlanUndo(ctx, record)
	if err == nil {
		err = records.Create(ctx, record)
	}
	if err != nil {
		return state, fmt.Errorf("%w\nRolling back failed too: %w", cause, err)
	}
	applier := newApplier(s, records, record)
	err = applier.Run(ctx, c)
	if err == nil {
		err = markDeployed(ctx, records, record, fmt.Sprintf("Rollback to %d", good.Revision()))
	}
	if err == nil {
		err = tidy(ctx, records, record, history, append(slices.Clip(failed.Earlier), failed.Record), s.MaxHistory)
	}
	if err != nil {
		state.Status.Revision = record.Revision()
		return state, errors.Join(fmt.Errorf("%w\nRolling back failed too: %w", cause, err), markFailed(ctx, records, record, plan.Rollback, err))
	}
	restored := stateAfterRollback(ctx, s, *state, record)
	restored.Dropped = applier.Dropped
	restored.Rewritten = applier.Rewritten
	return restored, fmt.Errorf("%w\nThe release is atomic, so it was rolled back to revision %d", cause, good.Revision())
}

// rollbackRecord copies the last good revision to follow a failed one, whose owner it gets.
func rollbackRecord(good, failed *storage.Record, history storage.History) *storage.Record {
	record := good.Again(failed.Revision() + 1)
	labels := record.Labels()
	labels.ForgetProgress()
	labels.InheritLeaving(failed.Labels())
	if head, _ := history.LastGood(); !head.Ours() {
		// What Helm copied from an earlier revision doesn't describe this one.
		delete(labels, storage.InputsLabel)
	}
	maps.Copy(labels, failed.Labels().Ownership())
	labels[storage.OperationLabel] = string(plan.Rollback)
	record.SetStatus(storage.Pending(plan.Rollback), "Rollback under way")
	return record
}

// stateAfterRollback has the objects of the rollback's record, the inputs and APIs of the prior state, and the crds/ of the
// failed attempt, which no rollback takes back.
func stateAfterRollback(ctx context.Context, s release.Spec, failed release.State, record *storage.Record) *release.State {
	state := failed
	state.Describe(ctx, record, nil, draft.Promise{})
	if prior := s.Prior; prior != nil {
		state.Inputs = prior.Inputs
		state.Files = prior.Files
		state.CRDs = prior.CRDs
		state.APIs = prior.APIs
		state.Promised = prior.Promised
		state.Declared = prior.Declared
		state.SecretAPIs = prior.SecretAPIs
		state.SecretNotes = state.SecretNotes || prior.SecretNotes
	}
	state.Folder = failed.Folder
	state.Status = release.StatusOf(s.Release, record)
	state.LastApplied = time.Now()
	state.Unsettled = "the last attempt failed and was rolled back"
	return &state
}

const attemptFailed = "the last attempt failed"

// fail records that a revision has failed, and undoes it if the chart is atomic.
func fail(locked context.Context, records store.Store, p *release.Prepared, state *release.State, cause error) (*release.State, error) {
	state.LastApplied = time.Now()
	state.Unsettled = attemptFailed
	state.Status.Status = storage.Failed
	// The last good revision is still in effect, and the next diff starts from it.
	state.InheritSecrets(p.Spec.Before())
	state.AddEarlier(p.Earlier)
	err := markFailed(locked, records, p.Record, p.Operation, cause)
	canUndo := err == nil && locked.Err() == nil
	if !p.Spec.Policy.Atomic || !canUndo {
		return state, errors.Join(cause, err)
	}
	return undo(locked, records, p, state, cause)
}

func markFailed(locked context.Context, records store.Store, record *storage.Record, operation plan.Operation, cause error) error {
	reason, _, _ := strings.Cut(log.Secrets(locked).Clean(cause.Error()), "\n")
	return saveAfterFailure(locked, records, record, storage.Failed, fmt.Sprintf("%s failed: %.300s", title(operation), reason))
}
