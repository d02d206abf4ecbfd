package provider

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
)

// recallingTime bounds the fetch of an earlier chart, which a preview can do without.
const recallingTime = 20 * time.Second

// earlier implements lifecycle.Earlier.
type earlier struct {
	*resourceCall
	// before holds the inputs in the state.
	before *inputs
	now    draft.Input
}

// Input implements lifecycle.Earlier.
func (e earlier) Input(ctx context.Context) draft.Input {
	var values draft.Values
	// A file that has changed or gone costs no more than the fields of the objects that it patched.
	values.Patches, _, _ = e.before.readPatches()
	input := e.before.draft(e.chart(ctx), values)
	if !reflect.DeepEqual(input.PostRenderer, e.now.PostRenderer) {
		// A preview runs no command that the program doesn't name.
		input.PostRenderer = nil
	}
	return input
}

// chart returns the one that was applied. Where that is gone, today's still renders the objects whose templates are the same.
func (e earlier) chart(ctx context.Context) *source.Chart {
	status, now := e.prior.Status, e.now.Chart
	helm := cmp.Or(e.before.Source.Helm, engine.Helm3)
	if read, err := now.ReadBy(helm); err == nil {
		now = read
	}
	if now.Digest == e.prior.Inputs.ChartDigest {
		return now
	}
	ctx, cancel := context.WithTimeout(ctx, recallingTime)
	defer cancel()
	old := *e.before
	if old.Source.Chart == e.in.Source.Chart && old.Source.Repo == e.in.Source.Repo && !old.Literal {
		// The stored login may have expired.
		old = *e.in
	}
	old.Source.Version = status.Version
	old.Source.Helm = helm
	if chart, _ := e.h.fetchUnless(ctx, &old, e.prior.Inputs.ChartDigest); chart != nil {
		return chart
	}
	return now.Renumbered(status.Version, status.AppVersion)
}
