// Package deploy carries out what release.Prepare has prepared: it takes the lock, keeps the records and has the Change
// applied, so that the same call finishes the job after any interruption.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Update brings the release to what is asked. With an error, a state says that something was written.
func Update(ctx context.Context, s release.Spec) (*release.State, error) {
	// Preparing before the lock lets a chart fail without leaving so much as a namespace.
	p, err := prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	records, err := storeOf(p)
	if err != nil {
		return nil, err
	}
	early := s.Bounded(ctx)
	if err := newApplier(s, records, p.Record).CreateNamespace(early, p.Change.CreateNamespace); err != nil {
		return nil, release.WithCause(early, err)
	}

	locked, unlock, err := lock(ctx, s, records)
	if err != nil {
		return nil, err
	}
	defer unlock()
	work := s.Bounded(locked)
	if err := records.Gather(work, p.History); err != nil {
		return nil, release.WithCause(work, err)
	}
	history, err := awaitOtherTools(work, records.Reader, s.Waits.Timeout)
	if err == nil && !history.Same(p.History) {
		p, err = prepare(work, underLock(s, records))
	}
	if err != nil {
		return nil, release.WithCause(work, err)
	}

	state := p.StateAfter(work)
	announce(work, p)
	if err := begin(work, records, p, state); err != nil {
		return nil, release.WithCause(work, err)
	}
	err = applyChange(work, records, p, state)
	if err != nil && p.Action != release.Keep {
		return fail(locked, records, p, state, release.WithCause(work, err))
	}
	// The revision is sound by now, even if an export never appears, so a failure is no reason to undo it.
	if err == nil {
		err = tidy(work, records, p.Record, p.History, p.Earlier, s.MaxHistory)
	}
	if err == nil {
		reader := release.ExportReader(s, *state)
		reader.Declared = object.Index(p.Record.Objects)
		state.Exports, err = reader.Await(work, s.Exports, s.Waits.Timeout)
	}
	state.LastApplied = time.Now()
	if err != nil {
		state.Unsettled = attemptFailed
		return state, release.WithCause(work, err)
	}
	log.Status(ctx, "revision %d is deployed", p.Revision)
	return state, nil
}

// prepare gives the warnings of a release that fails. Those of any other wait until it is certain which Change is applied.
func prepare(ctx context.Context, s release.Spec) (*release.Prepared, error) {
	p, err := release.Prepare(ctx, s)
	if p.UnknownChart {
		return p, errors.New("it is not known which chart is meant")
	}
	if err != nil {
		p.Warn(ctx)
	}
	return p, err
}

func announce(ctx context.Context, p *release.Prepared) {
	p.Warn(ctx)
	for _, step := range plan.With(p.Change.Folder, plan.Keep) {
		log.Info(ctx, "%s", review.Left(step))
	}
	for _, step := range p.Change.Losses() {
		log.Warn(ctx, "data loss: deleting %s, since %s", step.Loss(), step.Reason)
	}
}

// applyChange makes the cluster match the record and marks that deployed. It notes in the state what only applying shows.
func applyChange(ctx context.Context, records store.Store, p *release.Prepared, state *release.State) error {
	s := p.Spec
	repairs := p.Action == release.Keep
	applier := newApplier(s, records, p.Record)
	if repairs {
		applier.Dropped = state.Dropped
		applier.Rewritten = state.Rewritten
	}
	err := applier.Run(ctx, p.Change)
	state.Dropped = applier.Dropped
	state.Rewritten = applier.Rewritten
	if !repairs {
		p.Record.NoteExisted(applier.Adopted)
	} else if err == nil && s.Before().Unsettled != "" {
		// An earlier repair may have written its objects and then timed out.
		err = applier.Await(ctx, p.Record.Objects)
	}
	if err == nil {
		state.LoadBalancers, err = live.Addresses(ctx, s.Cluster.Client, p.Record.Objects)
	}
	if err != nil || repairs {
		return err
	}
	return markDeployed(ctx, records, p.Record, cmp.Or(s.Description, title(p.Operation)+" complete"))
}
