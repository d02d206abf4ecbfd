package draft

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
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

// SecretData returns what the Secrets of a first install would hold, on the given cluster or on one that has every API.
// It fails if the chart renders on neither.
func (in Input) SecretData(ctx context.Context, on *model.Model) (data []string, err error) {
	// Every other resource waits for this, and the update's own render will report a chart that is too slow.
	in.Timeout = render.MinTimeout
	r := newRenderer(ctx, in, Options{Model: on, Revision: 1, Operation: plan.Install, Preview: true}, true)
	r.variant.placeholder = placeholders[0]
	search := func(everyAPI bool) error {
		record, err := r.probe(ctx, func(_ *render.Chart, options *render.Options) {
			options.EveryAPI = everyAPI
			options.OnlySecrets = true
		})
		if err != nil {
			return fmt.Errorf("looking for Secrets: %w", err)
		}
		for _, o := range record.All() {
			data = append(data, object.SecretData(o.Unstructured)...)
		}
		return nil
	}
	err = search(false)
	mayHaveMore := !errors.Is(err, render.ErrLimit) && in.Chart.Root.Holds("APIVersions")
	if mayHaveMore && search(true) == nil {
		return data, nil
	}
	return data, err
}
