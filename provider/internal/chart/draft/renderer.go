package draft

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// renderer runs the templates of one chart against one model, as often as it takes. A copy with other fields is another probe.
type renderer struct {
	in Input
	// options has the model with the chart's crds/.
	options Options
	lookups *model.Lookups
	variant variant
}

// rendering is the result of one run of the templates.
type rendering struct {
	record *storage.Record
	// unfollowed holds the references of values.schema.json that lead out of the chart.
	unfollowed []string
	passage    render.Passage
	// steady is as in render.Result.
	steady bool
}

// adjustment turns a render into a probe, for which values.schema.json is skipped unless it says otherwise.
type adjustment func(*render.Chart, *render.Options)

func newRenderer(ctx context.Context, in Input, options Options, lenient bool) renderer {
	return renderer{in: in, options: options, lookups: options.Model.Lookups(ctx, lenient), variant: variant{placeholder: absent{}}}
}

func (r renderer) hasSecrets() bool {
	_, hasValues := r.in.Values.Secrets()
	hasMaps := r.in.Values.Public != nil
	return hasValues || hasMaps || r.lookups.ReadSecrets
}

// probe is render for the record alone.
func (r renderer) probe(ctx context.Context, adjust adjustment) (*storage.Record, error) {
	out, err := r.render(ctx, adjust)
	return out.record, err
}

// render runs the templates once. adjust may be nil.
func (r renderer) render(ctx context.Context, adjust adjustment) (out rendering, err error) {
	chart, err := r.in.prepare(r.variant)
	if err != nil {
		return rendering{}, err
	}
	m := r.options.Model
	options := render.Options{
		Release: r.in.Release, Revision: r.options.Revision, Install: r.options.Operation == plan.Install,
		KubeVersion: m.Version, APIVersions: m.APIs.Names(), Lookups: r.lookups,
		SkipSchema: r.in.Values.HasUnknowns() || adjust != nil, PostRenderer: r.in.PostRenderer, Timeout: r.in.Timeout,
		Patches: r.in.Values.patches(r.variant), Scopes: m.APIs.Scope,
	}
	if adjust != nil {
		adjust(chart, &options)
	}
	options.PostRenderer = options.PostRenderer.Recording(&out.passage)
	options.SkipSchema = options.SkipSchema || r.in.SkipSchema
	result, err := chart.Render(ctx, options)
	// A template can't compare an integer with a float, such as one of the chart's defaults.
	floatsMayHelp := engine.Failed(err, engine.Fault) && !r.variant.floats && r.in.Values.hasIntegers(r.variant)
	if floatsMayHelp {
		r.variant.floats = true
		return r.render(ctx, adjust)
	}
	if err != nil {
		return rendering{}, err
	}
	if out.record, err = storage.NewRecord(options.Release, options.Revision, result); err != nil {
		return rendering{}, err
	}
	all := out.record.All()
	object.Place(all, r.in.Release.Namespace, object.Scopes(m.APIs.Scope).With(all))
	for _, o := range all {
		log.Secrets(ctx).AddObject(o.Unstructured)
	}
	out.unfollowed = result.Unfollowed
	out.steady = result.Steady
	return out, nil
}
