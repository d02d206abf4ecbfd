// Package draft renders a chart against the model, and probes it with further renders. Preview and apply both start from a draft.
package draft

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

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
	// Promise is what the user has declared, with the CRDs that the chart's Jobs are given.
	Promise Promise
	// Masked fields depend on secrets, and Unknown ones on values that are not known yet.
	Masked, Unknown diff.Fields
	// UnknownLookups names the lookups that no cluster answered.
	UnknownLookups []string
	// Derived holds the short texts that were made from secrets, such as names and hashes.
	Derived []string
	// SecretWords holds the words that were made from secrets.
	SecretWords []string
	// Passage is what the post-renderer read and wrote.
	Passage render.Passage
	// Steady says that neither chance nor the clock had a part in Record, so that no probe need look for what they made.
	Steady bool
	// NotChecked lists what a preview has to take on trust.
	NotChecked []string

	// renderer made Record, and makes the probes.
	renderer renderer
	// unknownCRDs holds those that only some placeholders render.
	unknownCRDs []object.Object
	later       laterProbe
}

// Make renders the chart, and finds what depends on its secrets. If only the templates fail, the draft still has its crds/.
func Make(ctx context.Context, in Input, options Options) (*Draft, error) {
	secretParts := in.Values.secretParts()
	log.Secrets(ctx).Add(secretParts...)
	d, err := unrendered(ctx, in, options, options.Preview)
	if err != nil {
		return nil, err
	}
	d.Promise = in.Declared
	d.Derived = secretParts

	first, err := renderFirst(ctx, d.renderer)
	d.NotChecked = first.notChecked
	if err != nil {
		notChecked, err := explain(ctx, d.renderer, err)
		d.NotChecked = append(d.NotChecked, notChecked...)
		return d, err
	}
	d.Record = first.record
	d.Unknown = first.unknown
	d.unknownCRDs = first.unknownCRDs
	d.Passage = first.passage
	// Nothing shows what a post-renderer calls, and a placeholder for the name may differ between renders.
	d.Steady = first.steady && in.PostRenderer == nil && !in.UnknownName
	d.renderer.variant = first.variant

	if options.KeepGenerated && d.Record != nil {
		kept, err := keepGenerated(ctx, d.renderer, d.Record, options.Earlier)
		if err != nil {
			return d, err
		}
		d.Record = kept
	}
	d.UnknownLookups = d.renderer.lookups.Unanswered()
	if len(d.UnknownLookups) > 0 {
		d.NotChecked = append(d.NotChecked, fmt.Sprintf("lookups of %s, which were answered as on a new cluster", log.Some(d.UnknownLookups, 4)))
	}
	if d.Record == nil {
		return d, context.Cause(ctx)
	}
	if d.HasSecrets() {
		found := findSecrets(ctx, d.renderer, d.Record, secretParts)
		log.Secrets(ctx).Add(found.texts...)
		log.Secrets(ctx).AddWords(found.words...)
		d.Masked = found.fields
		d.Derived = found.texts
		d.SecretWords = found.words
	}
	d.Promise.CRDs = slices.Concat(carriedCRDs(ctx, d.Record, in.Policy), in.Declared.CRDs)
	// A probe that was interrupted has shown nothing.
	return d, context.Cause(ctx)
}

// unrendered returns a draft that has only its crds/. With lenient, a lookup that RBAC forbids is answered as on a new cluster.
func unrendered(ctx context.Context, in Input, options Options, lenient bool) (*Draft, error) {
	options.Earlier = nil
	d := &Draft{Input: in, Options: options, FolderModel: options.Model, Masked: diff.Fields{}, Unknown: diff.Fields{}}
	folder, err := in.Folder(options.Model.APIs.Scope)
	d.Folder = folder
	if err != nil {
		return d, err
	}
	if len(folder.Objects) > 0 {
		if d.FolderLive, err = folderLive(ctx, options.Model, folder); err != nil {
			return d, err
		}
		d.FolderSteps = plan.PlanFolder(plan.Request{Release: in.Release, Stack: in.Stack, Policy: in.Policy, Folder: folder, Live: d.FolderLive})
		// Helm installs crds/ before it renders.
		d.FolderModel = options.Model.With(model.FromCRDs("crds/", object.OfKind(ownFolder(d.FolderSteps), object.CRD)))
	}
	options.Model = d.FolderModel
	d.renderer = newRenderer(ctx, in, options, lenient)
	return d, nil
}

// HasSecrets reports whether the templates were given a secret value, or looked up a Secret.
func (d *Draft) HasSecrets() bool { return d.renderer.hasSecrets() }

// HasUnknowns reports whether placeholders take the place of some inputs.
func (d *Draft) HasUnknowns() bool { return d.Input.hasUnknowns() }

// IsUnknown reports an object whose name or presence depends on an unknown input.
func (d *Draft) IsUnknown(key object.Key) bool {
	return d.Input.UnknownName || d.Unknown[diff.Everything] != nil || d.Unknown.Whole(key)
}

// HasUnknownLookups reports templates that look something up in a cluster which is not yet, or not known to be, as at their turn.
func (d *Draft) HasUnknownLookups() bool {
	lookups := d.renderer.lookups
	return len(lookups.Unanswered()) > 0 || lookups.Asked && d.Options.Model.HasPending()
}

// MissedLookups returns what the templates looked up with no cluster to answer. The key of a list has no name.
func (d *Draft) MissedLookups() []object.Key { return d.renderer.lookups.Missed() }

// Hooks returns the hooks that will run before ("pre-") or after ("post-") the objects are written.
func (d *Draft) Hooks(when string) []object.Hook {
	event := when + string(d.Options.Operation)
	if !d.Input.Policy.Runs(event, d.Options.Operation) {
		return nil
	}
	return object.HooksFor(d.Record.Hooks, event)
}
