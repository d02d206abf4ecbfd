package release

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// fetchChart completes the Render of a Deploy. Its chart stays nil if that takes an input which is not known yet.
func fetchChart(ctx context.Context, s Spec) (Spec, error) {
	if s.Goal != Deploy {
		return s, nil
	}
	secrets, _ := s.Render.Values.Secrets()
	log.Secrets(ctx).Add(secrets...)
	chart, err := s.Source.Get(ctx)
	if err != nil {
		return s, err
	}
	s.Render.Chart = chart
	s.Render.Release = s.Release
	s.Render.Stack = s.Owner.Stack
	s.Render.SkipSchema = slices.Contains(s.SkipChecks, validate.ValuesSchema)
	return s, nil
}

func (s Spec) lacksChart() bool { return s.Goal == Deploy && s.Render.Chart == nil }

// fetchForPreview is fetchChart for a question about the render. Even in an update, that assumes the expected APIs, since
// waiting for one would hold up the resource that brings it.
func fetchForPreview(ctx context.Context, s Spec) (Spec, error) {
	s.Goal = Deploy
	s.Mode = Preview
	return fetchChart(ctx, s)
}

// optionalFetchTimeout bounds the fetch of a deployed chart, which a preview and a refresh can do without.
const optionalFetchTimeout = 20 * time.Second

// deployedInput fetches the version in the prior state.
func deployedInput(ctx context.Context, s Spec) (draft.Input, error) {
	previous := s.Previous()
	ctx, cancel := context.WithTimeout(ctx, optionalFetchTimeout)
	defer cancel()
	pinned := previous.Source
	pinned.Version = s.Prior.Status.Version
	pinned.Commits = s.Prior.Commits
	chart, err := pinned.Get(ctx)
	if err != nil {
		return draft.Input{}, err
	}
	if chart == nil {
		return draft.Input{}, errors.New("it is not known yet")
	}
	return asDeployed(s, previous.Render, chart)
}

// previousInput is what the prior state was rendered from, as nearly as can be had.
func previousInput(ctx context.Context, s Spec) (_ draft.Input, isExact bool, err error) {
	previous := s.Previous()
	in := previous.Render
	if !reflect.DeepEqual(in.PostRenderer, s.Render.PostRenderer) {
		// A preview runs no command that the program doesn't name.
		in.PostRenderer = nil
	}
	chart := previousChart(ctx, s, previous.Source)
	// Nothing says whether a post-renderer is still the same program.
	isExact = chart.Digest == s.Prior.Inputs.ChartDigest && previous.Render.PostRenderer == nil
	in, err = asDeployed(s, in, chart)
	return in, isExact, err
}

// previousChart returns the one that was applied. Where that is gone, today's still renders the objects whose templates are the same.
func previousChart(ctx context.Context, s Spec, ref fetch.Ref) *source.Chart {
	helm := cmp.Or(ref.Helm, engine.Helm3)
	today := s.Render.Chart
	if read, err := today.ReadBy(helm); err == nil {
		today = read
	}
	if today.Digest == s.Prior.Inputs.ChartDigest {
		return today
	}
	sameSource := ref.Manifests == nil && ref.Chart == s.Source.Chart && ref.Repo == s.Source.Repo
	if sameSource {
		// The stored login may have expired.
		ref = s.Source
	}
	ref.Version = s.Prior.Status.Version
	ref.Commits = s.Prior.Commits
	ref.Helm = helm
	ctx, cancel := context.WithTimeout(ctx, optionalFetchTimeout)
	defer cancel()
	if chart, _ := ref.Confirm(ctx, s.Prior.Inputs.ChartDigest); chart != nil {
		return chart
	}
	return today.Renumbered(s.Prior.Status.Version, s.Prior.Status.AppVersion)
}

// earlierCharts is check.Release.EarlierCharts. deployed is nil if there is no such record, or it can't be read.
func earlierCharts(ctx context.Context, s Spec, deployed *storage.Record) iter.Seq[*engine.Chart] {
	isNew := deployed == nil && s.Prior == nil
	if isNew || s.Before().Inputs.ChartDigest == s.Render.Chart.Digest {
		return nil
	}
	return func(yield func(*engine.Chart) bool) {
		if recorded := recordedChart(deployed); recorded != nil {
			isWhole := len(recorded.Metadata.Dependencies)+len(s.Render.Chart.Root.Subcharts) == 0
			if !yield(recorded) || isWhole {
				return
			}
		}
		if s.Prior == nil {
			return
		}
		ref := s.Source
		if s.Previous != nil {
			ref = s.Previous().Source
		}
		yield(previousChart(ctx, s, ref).Root)
	}
}

// recordedChart is nil if another tool has left the chart out of the record.
func recordedChart(record *storage.Record) *engine.Chart {
	if record == nil || record.Helm.Chart == nil {
		return nil
	}
	if record.Helm.Chart.Metadata == nil {
		return nil
	}
	return record.Helm.Chart
}

// asDeployed gives stored options their chart, and the merged values of the prior state.
func asDeployed(s Spec, in draft.Input, chart *source.Chart) (draft.Input, error) {
	stored, err := values.Parse(values.File{Data: s.Prior.Inputs.Values})
	in.Chart = chart
	in.Values = draft.Values{Layers: []map[string]any{stored}, Patches: in.Values.Patches}
	in.Release = s.Release
	in.Stack = s.Owner.Stack
	in.SkipSchema = true
	return in, err
}
