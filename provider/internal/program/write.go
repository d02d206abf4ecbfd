package program

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reason"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/deploy"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Write says how a Create or an Update is carried out.
type Write struct {
	Preview bool
	// Timeout, if set, bounds all of it.
	Timeout time.Duration
}

// Written is the result of a Create or an Update. It is zero for a preview that can't tell what the chart holds.
type Written struct {
	// State is set once anything has been written, so it may come with an error.
	State    *release.State
	Forecast *release.Forecast
}

// Create installs the release, or previews that.
func Create(ctx context.Context, c Call, how Write) (Written, error) {
	c.resource.progress.creating = false
	if skipped := c.enter(); skipped {
		return skip(ctx, c, how)
	}
	// The release may exist, after a rename or a killed install, and its record doesn't say what the post-renderer did.
	return write(ctx, c, how, c.in.PostRenderer != nil)
}

// Update upgrades or repairs the release, or previews that, and says why.
func Update(ctx context.Context, c Call, before *input.Inputs, how Write) (Written, error) {
	before.Hide(ctx)
	c.resource.stored.inputs = before
	if skipped := c.enter(); skipped {
		return skip(ctx, c, how)
	}

	reasons := certainReasons(ctx, c, before)
	suspicions := reason.Dependencies(before, c.in)
	if postRendererChanged(ctx, c) {
		suspicions = append(suspicions, reason.PostRenderer)
	}
	if !c.prior.Imported {
		reasons = append(reasons, suspicions...)
	} else if len(reasons) == 0 || len(suspicions) > 0 {
		reasons = append(reasons, reason.Import)
	}
	if len(reasons) == 0 {
		reasons = unfinished(ctx, c)
	}
	var texts []string
	for _, text := range reason.Texts(reasons) {
		texts = append(texts, log.Clean(ctx, text))
	}
	c.resource.account.Reasons = texts
	if !how.Preview {
		log.Info(ctx, "%s", review.Because(texts))
	}

	// Other inputs may be those of a revision that was killed, and the state doesn't say what the post-renderer did for that.
	unknownEdits := c.in.PostRenderer != nil && !hasAppliedInputs(c, c.in.Text(input.ChartDigest))
	written, err := write(ctx, c, how, len(suspicions) > 0 || unknownEdits)
	if how.Preview && err != nil {
		log.Info(ctx, "%s", review.Because(texts))
	}
	return written, err
}

// skip is for a Release of which a dependency has failed.
func skip(ctx context.Context, c Call, how Write) (Written, error) {
	account := &c.resource.account
	account.Action = review.Unknown
	if !how.Preview {
		return Written{}, errors.New("not applied, since a dependency failed")
	}
	account.NotChecked = []string{"the whole chart, since a dependency failed"}
	log.Info(ctx, "%s", review.NotChecked(account.NotChecked))
	return Written{}, nil
}

// write is what Create and Update share. With renderDecides, the same inputs may make a new revision.
func write(ctx context.Context, c Call, how Write, renderDecides bool) (written Written, err error) {
	c.resource.account.Action = review.Unknown
	c.resource.progress.unchanged = false
	if !how.Preview {
		c.run.report.applying.Store(true)
	}
	s, err := specToWrite(ctx, c, how)
	s.RenderDecides = renderDecides
	switch {
	case err != nil:
	case how.Preview:
		written.Forecast, err = preview(ctx, c, s)
	default:
		written.State, err = apply(ctx, c, s)
	}
	if err != nil {
		nameBringers(ctx, c, s, err)
		c.run.fail(c.resource)
	}
	return written, err
}

func specToWrite(ctx context.Context, c Call, how Write) (s release.Spec, err error) {
	if err := c.run.Flags.RefuseIfExcluded(c.resource.urn, c.around()); err != nil {
		return s, err
	}
	began := time.Now()
	cluster, err := c.connect(ctx, how.Preview)
	if err != nil {
		return s, err
	}
	c.resource.account.Cluster = log.Clean(ctx, destination(c))

	var replaces release.Replaced
	if c.prior == nil {
		if err := requireRightCluster(ctx, c, cluster); err != nil {
			return s, err
		}
		if replaces, err = replaced(ctx, c, cluster, how.Preview); err != nil {
			return s, err
		}
	}
	mode := release.Apply
	if how.Preview {
		mode = release.Preview
	}
	s, err = c.specToRender(ctx, cluster, mode)
	s.Began = began
	s.Deadline = how.Timeout
	s.Replaces = replaces
	return s, err
}

func preview(ctx context.Context, c Call, s release.Spec) (*release.Forecast, error) {
	s.ForReport = c.run.report.isWanted()
	s.StackInstances = c.run.Stack().heldInstances()
	if c.prior != nil {
		s.Previous = c.resource.stored.inputs.Previous
	}
	prepared, err := release.Prepare(ctx, s)

	account := &c.resource.account
	if prepared.UnknownChart {
		account.NotChecked = []string{c.in.Either("the whole chart, since it is not known yet which chart is meant", "all objects, since some files are not known yet")}
		log.Show(ctx, account.Lines())
		c.resource.outcome = outcome{unknownAPIs: true}
		return nil, nil
	}
	account.Release = prepared.Review.After(account.Release)
	account.objects = prepared.Objects
	prepared.Show(ctx, account.Release, err)
	if err != nil {
		return nil, err
	}

	forecast := *prepared.Forecast
	forecast.Cluster.Server = cmp.Or(forecast.Cluster.Server, c.connection.Server())
	c.resource.outcome = outcome{
		state: &forecast.State, snapshot: forecast.Snapshot, unknownFields: forecast.Unknown, unknownAPIs: forecast.UnknownAPIs, drops: forecast.Drops,
	}
	if forecast.Options.Model != nil {
		c.run.previewed.Store(c.resource.urn, previewed{c.resource, kube.Fingerprint(c.connection.Server()), &forecast})
	}
	return &forecast, recheckChanged(ctx, c, s)
}

func apply(ctx context.Context, c Call, s release.Spec) (*release.State, error) {
	state, err := deploy.Update(ctx, s)
	if state == nil {
		return nil, err
	}
	// The engine stores the new options with any state, even that of an update which failed and was undone.
	state.Retained = &s.Owner.Retained
	state.Attempted = nil
	if err != nil {
		state.Attempted = input.Attempted(c.in)
	}
	c.resource.outcome = outcome{state: state}
	c.run.applied.Add(1)
	if old := s.Replaces.State; old != nil && old.Status.Release() == s.Release && isOn(ctx, old, c.connection, s.Cluster.Client) {
		c.resource.outcome.tookOver = old.Instance
		c.run.Journal.Enter(c.resource.member())
	}
	return state, err
}
