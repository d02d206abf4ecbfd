package program

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reason"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
)

// Difference is what is to become of a release. It is zero if nothing is.
type Difference struct {
	// Replaces names the inputs by which the release moves to another name, namespace or cluster.
	Replaces    []string
	DeleteFirst bool

	Reasons []reason.Reason
	// ReplaceOnChanges is the option of its Chart.
	ReplaceOnChanges []string
}

// Diff compares the inputs with what was applied. In a preview it does I/O only if the cluster's address or a dependency
// has changed, or for a release with a post-renderer, pre-delete hooks or exports.
func Diff(ctx context.Context, c Call, before *input.Inputs, ignoreChanges []string) (Difference, error) {
	if skipped := c.enter(); skipped {
		return Difference{}, nil
	}
	if c.isChecked() {
		// The Create of a replacement is shown no state.
		c.resource.stored.state = c.prior
	}
	if moves, err := replacement(ctx, c, before); err != nil || len(moves.Replaces) > 0 {
		return moves, err
	}

	// The engine applies ignoreChanges before Check, so not to the inputs that Check adds.
	ignored := func(name string) bool {
		return slices.ContainsFunc(ignoreChanges, func(path string) bool { return path == name || path == "*" || path == "[*]" })
	}
	reasons := slices.DeleteFunc(certainReasons(ctx, c, before), func(why reason.Reason) bool {
		return slices.Contains(why.Properties, input.ChartDigest) && ignored(input.ChartDigest)
	})
	if len(reasons) == 0 && c.isChecked() {
		reasons = renderedReasons(ctx, c, before, ignored)
	}
	if len(reasons) == 0 && c.isChecked() {
		reasons = unfinished(ctx, c)
	}
	d := Difference{Reasons: reasons, ReplaceOnChanges: c.resource.chart.ReplaceOnChanges}
	c.resource.progress.unchanged = len(reasons) == 0 && c.isChecked()
	if !c.resource.chart.Declared {
		// A Chart's comes at the end of its turn, where it holds up no other resource's Diff.
		return d, recheckUnchanged(ctx, c.run, c.resource)
	}
	return d, nil
}

func certainReasons(ctx context.Context, c Call, before *input.Inputs) []reason.Reason {
	update := reason.Update{Before: before, Now: c.in, State: c.prior}
	if !c.isChecked() {
		return reason.Certain(update)
	}
	update.Chart, _ = c.in.Chart().Get(ctx) // Check has fetched it.
	reasons := reason.Certain(update, staleExports(ctx, c)...)
	// The preview of a destroy finds the option in the record's labels.
	isLabelled := c.prior.Retained != nil && *c.prior.Retained
	if chart := c.resource.chart; chart.Declared && chart.Retained != isLabelled {
		reasons = append(reasons, reason.Because("retainOnDelete is yet to be noted in the release's record"))
	}
	return reasons
}

// renderedReasons returns the suspicions that a render bears out.
func renderedReasons(ctx context.Context, c Call, before *input.Inputs, ignored func(string) bool) []reason.Reason {
	var suspicions []reason.Reason
	switch {
	case ignored(input.DependencyAPIs):
	case c.prior.Imported:
		suspicions = []reason.Reason{reason.Import}
	default:
		suspicions = reason.Dependencies(before, c.in)
	}
	if !ignored("postRenderer") && postRendererChanged(ctx, c) {
		return append(suspicions, reason.PostRenderer)
	}
	if len(suspicions) > 0 && unaffected(ctx, c) {
		return nil
	}
	return suspicions
}

// postRendererChanged runs the post-renderer to find out, since nothing says which files or settings it reads.
func postRendererChanged(ctx context.Context, c Call) bool {
	if c.in.PostRenderer == nil || c.prior.Imported || !hasAppliedInputs(c, c.in.Text(input.ChartDigest)) {
		return false
	}
	// Without the cluster, most charts still render what the post-renderer needs to show what it does.
	cluster, _ := c.connectToRender(ctx)
	s, err := c.specToRender(ctx, cluster, release.Preview)
	return err == nil && release.PostRendererChanged(ctx, s)
}

// hasAppliedInputs reports whether the chart, the values and the options are known, and are those in the state.
func hasAppliedInputs(c Call, chartDigest string) bool {
	values, _ := c.in.Values()
	now, err := input.Decisive(c.in)
	now.ChartDigest = chartDigest
	return err == nil && !values.HasUnknowns() && now.Digest() == c.prior.Inputs.Digest()
}

// unaffected lets the render decide. A mistake costs one update, since the new inputs are then in the state.
func unaffected(ctx context.Context, c Call) bool {
	cluster, err := c.connectToRender(ctx)
	if err != nil {
		return false
	}
	// As in a preview, expected APIs are assumed. Waiting for one here would hold up the resource that brings it.
	s, err := c.specToRender(ctx, cluster, release.Preview)
	return err == nil && release.Unaffected(ctx, s)
}

// staleExports is for the exports that something other than the chart has changed, or is about to. They make no revision.
func staleExports(ctx context.Context, c Call) []reason.Reason {
	values := export.Volatile(export.Current(c.prior.Exports, c.in.Exports))
	if len(values) == 0 {
		return nil
	}
	chart := c.resource.chart
	if names := dependency.UpstreamOf(chart.Dependencies).Threatens(values, c.in.Exports); chart.Preview && len(names) > 0 {
		return []reason.Reason{reason.Because("a dependency may change exports: " + log.Some(names, 10))}
	}
	cluster := c.ifReachable(ctx)
	if cluster == nil {
		return nil
	}
	s := c.spec(ctx, cluster)
	if chart.Preview {
		s.Mode = release.Preview
	} else if len(chart.Dependencies) > 0 {
		// A dependency may have changed the versions at which a kind is served. If this fails, so does the reading.
		_, _ = cluster.Rediscover(ctx)
	}
	if names := release.StaleExports(ctx, s, values); len(names) > 0 {
		return []reason.Reason{reason.Because("exports are out of date: " + log.Some(names, 10))}
	}
	return nil
}
