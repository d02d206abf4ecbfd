// Package draft renders a chart against the model, and probes it with further renders. Preview and apply both start from a draft.
package draft

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Input is what the user asks for.
type Input struct {
	Chart   *source.Chart
	Values  Values
	Release object.Release
	// UnknownName says that Release is a stand-in, since the name or the namespace is unknown.
	UnknownName  bool
	SkipCRDs     bool
	PostRenderer *render.PostRenderer
	// SkipSchema lets the chart render with values that its values.schema.json refuses.
	SkipSchema bool
	// Timeout bounds each run of the templates and of the post-renderer.
	Timeout time.Duration
	Policy  plan.Policy
	// Declared is what the user says that the release brings.
	Declared Promise
	// Stack identifies the Pulumi stack.
	Stack string
}

// Options say when and where a chart is rendered.
type Options struct {
	Model     *model.Model
	Revision  int
	Operation plan.Operation
	Preview   bool
	// Deployed says that the cluster holds an earlier revision, whose objects a template may look up.
	Deployed bool
	// KeepGenerated gives the values that the chart generates into Secrets the form that Earlier, or the cluster, has.
	KeepGenerated bool
	// Earlier holds the objects and hooks of the revisions in effect, the oldest first.
	Earlier []object.Object
}

// Draft is a rendered chart. Nothing changes it once it is made.
type Draft struct {
	Input Input
	// Options are as they were given, without the earlier revisions.
	Options Options
	// Record is nil if a preview could not render the chart; NotChecked says why.
	Record *storage.Record
	Folder plan.Folder
	// FolderLive is what the cluster holds under the names in crds/.
	FolderLive map[object.Key]plan.Live
	// FolderSteps say how crds/ will go, and FolderModel is the cluster once it has.
	FolderSteps []plan.Step
	FolderModel *model.Model
	// UnknownLookups names the lookups that no cluster answered.
	UnknownLookups []string
	// Promise is what the user has declared, with the CRDs that the chart's Jobs are given.
	Promise Promise
	// Masked fields depend on secrets, and Unknown ones on values that are not known yet.
	Masked, Unknown diff.Fields
	// Derived holds the short texts that were made from secrets, such as names and hashes.
	Derived []string
	// SecretWords holds the words that were made from secrets.
	SecretWords []string
	// Output sums up what the templates wrote for Record, if all inputs are known.
	Output string
	// NotChecked lists what a preview has to take on trust.
	NotChecked []string

	at      Options
	lookups *model.Lookups
	variant variant
	// maybe holds the CRDs that only some stand-ins render.
	maybe     []object.Object
	generated diff.Fields
	// prepared is the chart with the values that are known. decoder serves all renders.
	prepared *render.Chart
	decoder  object.Decoder
	// passage is what the post-renderer read and wrote.
	passage render.Passage
	later   func() probe
}

// Make renders the chart, and finds what depends on its secrets. If only the templates fail, the draft still has its crds/.
func Make(ctx context.Context, in Input, options Options) (*Draft, error) {
	earlier := options.Earlier
	options.Earlier = nil
	d := &Draft{Options: options, Input: in, at: options, Masked: diff.Fields{}, Unknown: diff.Fields{}, Promise: in.Declared, variant: variant{standIn: absent{}}}
	d.Derived = in.Values.secretParts()
	log.Secrets(ctx).Add(d.Derived...)
	if err := d.planFolder(ctx); err != nil {
		return nil, err
	}
	d.lookups = d.at.Model.Lookups(ctx, d.at.Preview)
	var err error
	if d.HasUnknowns() {
		err = d.renderWithStandIns(ctx)
	} else {
		d.Record, err = d.render(ctx, d.variant, nil)
	}
	if err != nil {
		return d, d.explain(ctx, err)
	}
	if options.KeepGenerated && d.Record != nil {
		if err := d.keepGenerated(ctx, earlier); err != nil {
			return d, err
		}
	}
	d.UnknownLookups = d.lookups.Unanswered()
	if len(d.UnknownLookups) > 0 {
		d.notChecked("lookups of %s, which were answered as on a new cluster", log.Some(d.UnknownLookups, 4))
	}
	if d.HasSecrets() && d.Record != nil {
		d.findSecrets(ctx)
	}
	d.findCarried(ctx)
	// A probe that was interrupted has shown nothing.
	return d, context.Cause(ctx)
}

// HasUnknowns reports whether stand-ins take the place of some inputs.
func (d *Draft) HasUnknowns() bool { return d.Input.UnknownName || d.Input.Values.HasUnknowns() }

func (d *Draft) notChecked(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.NotChecked, text) {
		d.NotChecked = append(d.NotChecked, text)
	}
}

func (in Input) prepare(as variant) (*render.Chart, error) {
	merged, err := in.Values.merged(as)
	if err != nil {
		return nil, err
	}
	return render.Prepare(in.Chart, merged)
}

// prepare returns a chart that the caller may turn into a probe.
func (d *Draft) prepare(as variant) (*render.Chart, error) {
	_, hasSecrets := d.Input.Values.Secrets()
	if d.prepared == nil || as.standIn != (absent{}) || as.altered && hasSecrets || as.floats {
		return d.Input.prepare(as)
	}
	return new(*d.prepared), nil
}

// render runs the templates once. adjust, if given, turns the render into a probe.
func (d *Draft) render(ctx context.Context, as variant, adjust func(*render.Chart, *render.Options)) (*storage.Record, error) {
	chart, err := d.prepare(as)
	if err != nil {
		return nil, err
	}
	options := render.Options{
		Release: d.Input.Release, Revision: d.at.Revision, Install: d.at.Operation == plan.Install,
		KubeVersion: d.at.Model.Version, APIVersions: d.at.Model.APIVersions(), Lookups: d.lookups,
		SkipSchema: d.Input.Values.HasUnknowns() || adjust != nil, PostRenderer: d.Input.PostRenderer, Timeout: d.Input.Timeout,
		Patches: d.Input.Values.patches(as), Scopes: d.at.Model.APIs.Scope, Decoder: &d.decoder,
	}
	if adjust != nil {
		adjust(chart, &options)
	} else {
		options.PostRenderer = options.PostRenderer.Recording(&d.passage)
	}
	options.SkipSchema = options.SkipSchema || d.Input.SkipSchema
	result, err := chart.Render(ctx, options)
	if engine.Failed(err, engine.Fault) && !as.floats && d.Input.Values.hasIntegers(as) {
		// A template can't compare an integer with a float, such as one of the chart's defaults.
		as.floats = true
		return d.render(ctx, as, adjust)
	}
	if err != nil {
		return nil, err
	}
	if len(result.Unfollowed) > 0 {
		d.notChecked("the part of values.schema.json that lies outside the chart, which is never read: %s", log.Some(result.Unfollowed, 3))
	}
	if adjust == nil && !d.HasUnknowns() {
		d.Output = result.Digest
	}
	record, err := storage.NewRecord(options.Release, options.Revision, result)
	if err != nil {
		return nil, err
	}
	all := record.All()
	object.Place(all, d.Input.Release.Namespace, object.Scopes(d.at.Model.APIs.Scope).With(all))
	for _, o := range all {
		log.Secrets(ctx).AddObject(o.Unstructured)
	}
	return record, nil
}

// IsUnknown reports an object whose name or presence depends on an unknown input.
func (d *Draft) IsUnknown(key object.Key) bool {
	return d.Input.UnknownName || d.Unknown[diff.Everything] != nil || d.Unknown.Whole(key)
}

// Hooks returns the hooks that will run before ("pre-") or after ("post-") the objects are written.
func (d *Draft) Hooks(when string) []object.Hook {
	event := when + string(d.at.Operation)
	if !d.Input.Policy.Runs(event, d.at.Operation) {
		return nil
	}
	return object.HooksFor(d.Record.Hooks, event)
}
