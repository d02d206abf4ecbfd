// Package draft renders a chart against the model and checks the result. Preview and apply both start from a draft.
package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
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

// Moment is when and where a chart is rendered.
type Moment struct {
	Model     *model.Model
	Revision  int
	Operation plan.Operation
	Preview   bool
	// Deployed says that the cluster holds an earlier revision, whose objects a template may look up.
	Deployed bool
}

// Draft is a rendered chart.
type Draft struct {
	// Moment is as it was given, without the chart's own CRDs.
	Moment Moment
	// Record is nil if a preview could not render the chart; Unchecked says why.
	Record *storage.Record
	Folder plan.Folder
	// FolderLive is what the cluster holds under the names in crds/.
	FolderLive map[object.Key]plan.Live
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
	// Unchecked lists what a preview has to take on trust.
	Unchecked []string
	// Earlier, if it is set before Render, gives the objects and hooks of the revisions in effect, the oldest first.
	// Generated values then keep their stored form.
	Earlier func() ([]object.Object, error)

	in      Input
	at      Moment
	lookups *model.Lookups
	variant variant
	// folder is how crds/ will go.
	folder []plan.Step
	// ownSchemas are those of the CRDs that crds/ brings.
	ownSchemas map[schema.GroupKind]*validate.Schema
	// Check leaves these: the writes of crds/ with their whole live objects, and the schemas of the manifest's custom kinds.
	wholeFolder []plan.Step
	schemas     map[schema.GroupKind]*validate.Schema
	// maybe holds the CRDs that only some stand-ins render.
	maybe     []object.Object
	generated diff.Fields
	// prepared is the chart with the values that are known. decoder serves all renders.
	prepared *render.Chart
	decoder  object.Decoder
	// passage is what the post-renderer read and wrote.
	passage render.Passage
	// later and laterNotes, if set, wait for a probe that was started ahead of its use.
	later, laterNotes func() probe
	// searching is done once the secrets are found.
	searching sync.WaitGroup
}

// Make renders the chart.
func Make(ctx context.Context, in Input, at Moment) (*Draft, error) {
	d, err := Begin(ctx, in, at)
	if err != nil {
		return nil, err
	}
	return d, d.Render(ctx, func(context.Context) error { return nil })
}

// Begin is the first part of Make, which reads crds/. The second leaves a core free for other work.
func Begin(ctx context.Context, in Input, at Moment) (*Draft, error) {
	d := &Draft{Moment: at, in: in, at: at, Masked: diff.Fields{}, Unknown: diff.Fields{}, Promise: in.Declared, variant: variant{standIn: absent{}}}
	d.schemas = map[schema.GroupKind]*validate.Schema{}
	d.Derived = in.Values.secretParts()
	log.Secrets(ctx).Add(d.Derived...)
	if err := d.planFolder(ctx); err != nil {
		return nil, err
	}
	return d, nil
}

// Render is the rest of Make. It calls use as soon as the chart is rendered, while the render that finds its secrets still runs.
// The messages of use are held back until then, and it must not read Masked, Derived or SecretWords.
func (d *Draft) Render(ctx context.Context, use func(context.Context) error) error {
	d.lookups = d.at.Model.Lookups(ctx, d.at.Preview)
	var err error
	if d.HasUnknowns() {
		err = d.renderWithStandIns(ctx)
	} else {
		d.Record, err = d.render(ctx, d.variant, nil)
	}
	if err != nil {
		return d.explain(ctx, err)
	}
	if d.Earlier != nil && d.Record != nil {
		if err := d.keepGenerated(ctx); err != nil {
			return err
		}
	}
	if unanswered := d.lookups.Unanswered(); len(unanswered) > 0 {
		d.unchecked("lookups of %s, which were answered as on a new cluster", log.Some(unanswered, 4))
	}
	held, release := log.Hold(ctx)
	if d.HasSecrets() && d.Record != nil {
		d.searching.Go(func() {
			d.findSecrets(ctx)
			release()
		})
	} else {
		release()
	}
	d.findCarried(held)
	err = use(held)
	d.searching.Wait()
	// A probe that was interrupted has shown nothing.
	return cmp.Or(context.Cause(ctx), err)
}

// HasUnknowns reports whether stand-ins take the place of some inputs.
func (d *Draft) HasUnknowns() bool { return d.in.UnknownName || d.in.Values.HasUnknowns() }

func (d *Draft) unchecked(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.Unchecked, text) {
		d.Unchecked = append(d.Unchecked, text)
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
	_, hasSecrets := d.in.Values.Secrets()
	if d.prepared == nil || as.standIn != (absent{}) || as.altered && hasSecrets || as.floats {
		return d.in.prepare(as)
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
		Release: d.in.Release, Revision: d.at.Revision, Install: d.at.Operation == plan.Install,
		KubeVersion: d.at.Model.Version, APIVersions: d.at.Model.APIVersions(), Lookups: d.lookups,
		SkipSchema: d.in.Values.HasUnknowns() || adjust != nil, PostRenderer: d.in.PostRenderer, Timeout: d.in.Timeout,
		Patches: d.in.Values.patches(as), Scopes: d.at.Model.APIs.Scope, Decoder: &d.decoder,
	}
	if adjust != nil {
		adjust(chart, &options)
	} else {
		options.PostRenderer = options.PostRenderer.Recording(&d.passage)
	}
	options.SkipSchema = options.SkipSchema || d.in.SkipSchema
	result, err := chart.Render(ctx, options)
	if engine.Failed(err, engine.Fault) && !as.floats && d.in.Values.hasIntegers(as) {
		// A template can't compare an integer with a float, such as one of the chart's defaults.
		as.floats = true
		return d.render(ctx, as, adjust)
	}
	if err != nil {
		return nil, err
	}
	if len(result.Unfollowed) > 0 {
		d.unchecked("the part of values.schema.json that lies outside the chart, which is never read: %s", log.Some(result.Unfollowed, 3))
	}
	if adjust == nil && !d.HasUnknowns() {
		d.Output = result.Digest
	}
	record, err := storage.NewRecord(options.Release, options.Revision, result)
	if err != nil {
		return nil, err
	}
	all := record.All()
	object.Place(all, d.in.Release.Namespace, object.Scopes(d.at.Model.APIs.Scope).With(all))
	for _, o := range all {
		log.Secrets(ctx).AddObject(o.Unstructured)
	}
	return record, nil
}

// IsUncertain reports an object whose name or presence depends on an unknown input.
func (d *Draft) IsUncertain(key object.Key) bool {
	return d.in.UnknownName || d.Unknown[diff.Everything] != nil || d.Unknown.Whole(key)
}

// GivenUp reports whether an object's owner is a pending dependency whose upgrade no longer has it.
func (d *Draft) GivenUp(ctx context.Context, owner object.Release, key object.Key) bool {
	return d.at.Model.Releases(ctx, owner, key)
}
