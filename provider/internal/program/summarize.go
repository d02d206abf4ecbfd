package program

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// summarize reads the files that the inputs name, and adds the inputs that sum up the chart and the dependencies.
func summarize(ctx context.Context, run *Run, res *resource, in *input.Inputs) (failures props.Failures) {
	values, err := in.Values()
	if err == nil {
		_, err = values.Merged()
	}
	if err != nil {
		failures.Add("values", "%v", err)
	}
	if _, err := in.Promise(); err != nil {
		failures.Add("providesCrds", "%v", err)
	}

	in.Set(input.ChartDigest, props.Unknown)
	in.Set(input.ChartVersion, props.Unknown)
	if chart, err := confirmChart(ctx, run, in.Chart(), res.stored.state.Deployed()); err != nil {
		failures.Add("chart", "%v", err)
	} else if chart != nil {
		in.Set(input.ChartDigest, chart.Digest)
		in.Set(input.ChartVersion, chart.Version)
	}

	expected, err := in.Expected()
	if err != nil {
		failures.Add("expectedCrds", "%v", err)
	}
	sum := dependency.Sum(append(dependency.Closure(res.chart.Dependencies), expected))
	for name, digest := range map[string]string{input.DependencyAPIs: sum.Digest, input.DependencySchemas: sum.Schemas} {
		switch {
		case sum.Unknown:
			in.Set(name, props.Unknown)
		case digest == "":
			in.Set(name, nil)
		case sum.Secret:
			in.Set(name, input.Secret(digest))
		default:
			in.Set(name, digest)
		}
	}
	return failures
}

// trustedDigest is that of the chart which may come from the cache. After a refresh none may.
func trustedDigest(run *Run, deployed source.Deployed) string {
	if run.report.refreshing.Load() {
		return ""
	}
	return deployed.Digest
}

// confirmChart fetches the chart, and says where it may not be the one that was meant.
func confirmChart(ctx context.Context, run *Run, ref fetch.Ref, deployed source.Deployed) (*source.Chart, error) {
	chart, err := ref.Confirm(ctx, trustedDigest(run, deployed))
	if chart == nil {
		return nil, err
	}
	for _, warning := range chart.Warnings {
		log.Warn(ctx, "%s", warning)
	}
	outdated := chart.RequireCurrent(deployed)
	switch names := chart.Republished(deployed); {
	case chart.Unconfirmed != nil && ref.UnknownAccess:
		// The update will be able to ask, and may find that a branch has moved.
		if len(names)+len(chart.Commits) > 0 {
			return nil, nil
		}
	case outdated != nil:
		return nil, outdated
	case chart.Unconfirmed != nil && len(names) > 0:
		return nil, fmt.Errorf("the cached copy of %s is not the one that was deployed under that version, and may be out of date. "+
			"Try again once its source answers: %w", log.Some(names, 5), chart.Unconfirmed)
	case chart.Unconfirmed != nil:
		log.Warn(ctx, "the cached copy is used, since its source could not confirm it: %v", chart.Unconfirmed)
	case len(names) > 0:
		log.Warn(ctx, "the source has other content for %s than was deployed under that version, as when it is published again. "+
			"As in Helm, an update takes what the source has now. To hold the content, use a local copy or an oci:// digest.", log.Some(names, 5))
	}
	return chart, nil
}
