package draft

import (
	"context"
	"errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
)

// Probe renders a chart once in a model, and checks nothing. The draft has no Record if that fails.
func Probe(ctx context.Context, in Input, at Options, m *model.Model) *Draft {
	d, _ := ProbeUnless(ctx, in, at, m, "")
	return d
}

// Differs reports whether two probes differ in more than generated fields, or only one of them renders.
func (d *Draft) Differs(ctx context.Context, other *Draft) bool {
	onlyOneRenders := (d.Record == nil) != (other.Record == nil)
	differs := onlyOneRenders || d.Record != nil && !d.Matches(ctx, other.Record)
	return differs && ctx.Err() == nil
}

// ProbeUnless is Probe, but stops early if the templates write what an earlier draft's Output sums up.
func ProbeUnless(ctx context.Context, in Input, at Options, m *model.Model, output string) (d *Draft, same bool) {
	at.Model = m
	d, err := unrendered(ctx, in, at, true)
	if err != nil {
		return d, false
	}
	if in.Values.HasUnknowns() {
		d.renderer.variant.placeholder = placeholders[0]
	}
	out, err := d.renderer.render(ctx, func(_ *render.Chart, options *render.Options) {
		options.SkipSchema = in.Values.HasUnknowns() || output != ""
		options.Unless = output
	})
	d.Record = out.record
	d.passage = out.passage
	return d, errors.Is(err, render.ErrSame)
}
