package program

import (
	"cmp"
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Start is for each Chart, before all else. reportDir is that of the stack's config, which an explicit provider is not configured with.
func Start(run *Run, preview bool, reportDir string) error {
	run.called.Store(true)
	run.report.ofStack.Store(&reportDir)
	if !preview {
		run.report.applying.Store(true)
		return nil
	}
	return run.report.open()
}

// Prefetch gets the chart that Check is going to ask for, since checks run one at a time. Check reports any failure.
func Prefetch(ctx context.Context, run *Run, release urn.URN, in *input.Inputs) {
	ctx, end := run.Begin(ctx)
	defer end()
	ref := in.Chart()
	if chart, _ := ref.Get(ctx); chart == nil || !chart.Cached {
		return
	}
	if state, isRead := run.Stack().state(release); isRead {
		_, _ = ref.Confirm(ctx, trustedDigest(run, state.Deployed()))
	}
}

// Await notes the valid inputs of a Chart that is yet to have its turn.
func Await(run *Run, release urn.URN, in *input.Inputs) { run.waiting.Store(release, in) }

// Declare comes just before a Chart's Release is registered.
func Declare(run *Run, release urn.URN, chart Declaration) {
	chart.Declared = true
	run.resource(release).chart = chart
	if !chart.Preview {
		return
	}
	// A Release that --target leaves out is never checked, and has not left the program.
	run.Journal.Declare(run.resource(release).digests()...)
	if run.Journal.Volunteer() {
		run.reportsRemovals.Store(true)
	}
}

// Fail is for a Chart whose Release has failed or was skipped.
func Fail(run *Run, release urn.URN) { run.fail(run.resource(release)) }

// Finish ends a Chart's turn. brought describes its APIs, and is nil if nothing is known of them.
func Finish(ctx context.Context, run *Run, release urn.URN, brought *dependency.Link) error {
	res := run.resource(release)
	if err := recheckUnchanged(ctx, run, res); err != nil {
		return err
	}
	if res.chart.Preview && !res.account.filed {
		if err := file(run, res); err != nil {
			return err
		}
	}
	if brought != nil {
		offer(run, res, brought)
		run.waiting.Delete(release)
	}
	return cmp.Or(refuseLateRaces(ctx, run, res), concludeRechecks(run, res))
}

// Complete adds to a dependency what this process knows of it, if it serves that Release.
func Complete(run *Run, l *dependency.Link, name urn.URN) {
	res, served := run.resources.Find(name)
	if !served || res.checked == nil {
		return
	}
	c := newCall(run, res, res.checked, nil)
	l.Connection = c.connection
	l.Model.Drops = res.outcome.drops
	l.Model.UnknownFields = res.outcome.unknownFields
	l.Model.UnknownAPIs = res.outcome.unknownAPIs

	l.Chart = &dependency.Chart{Source: c.in.Chart(), Snapshot: res.outcome.snapshot}
	render, unreadValues := c.in.Render()
	dependencies, unreadCRDs := c.dependencies(nil)
	l.Chart.Input = render
	l.Chart.Dependencies = dependencies
	l.Chart.Source.Err = cmp.Or(l.Chart.Source.Err, unreadValues, unreadCRDs)
	for _, state := range []*release.State{res.stored.state, res.outcome.state} {
		if state != nil {
			l.Chart.Secrets = append(l.Chart.Secrets, state.Secrets...)
			l.Chart.SecretWords = append(l.Chart.SecretWords, state.SecretWords...)
		}
	}
}
