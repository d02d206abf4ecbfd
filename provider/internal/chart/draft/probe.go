package draft

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
)

// Probe renders a chart once in a model, and checks nothing. The draft has no Record if that fails.
func Probe(ctx context.Context, in Input, at Options, m *model.Model) *Draft {
	at.Model = m
	d, err := unrendered(ctx, in, at, true)
	if err != nil {
		return d
	}
	if in.Values.HasUnknowns() {
		d.renderer.variant.placeholder = placeholders[0]
	}
	out, _ := d.renderer.render(ctx, nil)
	d.Record = out.record
	d.Passage = out.passage
	return d
}

// Differ reports whether two probes differ in more than generated fields, or only one of them renders.
func Differ(ctx context.Context, a, b *Draft) bool {
	onlyOneRenders := (a.Record == nil) != (b.Record == nil)
	differ := onlyOneRenders || a.Record != nil && !a.Matches(ctx, b.Record)
	return differ && ctx.Err() == nil
}
