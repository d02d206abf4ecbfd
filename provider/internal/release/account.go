package release

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Account is what a preview has to say about a release.
type Account struct {
	review.Release
	// ForReport asks for the objects, and for the steps of a preview that fails.
	ForReport bool
	// Objects is masked YAML.
	Objects []byte
}

// Earlier gives a release's chart and options as they were at its last update, as nearly as can be had.
type Earlier interface {
	Input(ctx context.Context) draft.Input
}

// describe fills in an account from a proposal, as far as that got.
func (t *Task) describe(ctx context.Context, want *Want, p *Proposal, a *Account) error {
	before := t.Before()
	if replaced := want.Replaces.State; replaced != nil {
		before = *replaced
	}
	masks := review.Masks{Secret: []diff.Fields{before.Masked}, Texts: log.Secrets(ctx)}
	if p.Draft != nil {
		masks.Secret, masks.Unknown = append(masks.Secret, p.Draft.Masked), p.Draft.Unknown
	}
	for _, fault := range p.Checked.Findings {
		a.Findings = append(a.Findings, masks.Finding(fault))
	}
	a.Revision = p.Revision
	switch {
	case p.Action == Keep:
		a.Action = review.Keep
	case p.Change.Request.Operation != "":
		a.Action = review.Action(p.Operation)
	}
	// Without the records, a fresh render's generated fields would pass for drift.
	if p.Change.Request.Operation == "" || p.Action == Keep && !p.readable {
		return nil
	}
	r := review.Review{Change: p.Change, Masks: masks, Digests: map[string]string{}, Dropped: t.Before().Dropped}
	maps.Copy(r.Digests, t.Before().Hooks)
	maps.Copy(r.Digests, t.Before().Objects)
	if p.Action != Revise && (a.ForReport || len(p.Change.Steps()) > 0) {
		r.Masks.Secret = append(r.Masks.Secret, t.unrepeatable(ctx, want, p))
	}
	if p.Action != Keep {
		r.Stored = p.Checked.AsStored
		r.Change.Folder = p.Checked.FolderSteps(p.Change.Folder)
		r.UnknownSecrets = p.readable && hasUnknownSecrets(p.History, p.Revision, before) || !p.readable && t.Prior != nil
		if len(p.Change.Request.InEffect) > 0 {
			r.Masks.Generated = p.Draft.Generated(ctx)
		}
		if !p.readable && t.Prior != nil {
			r.Rerendered = t.recall(ctx, want, p)
		}
	}
	if p.Change.Request.Offline {
		r.Folder = t.Before().Folder
		a.Partial = t.Prior != nil && p.Operation == plan.Upgrade && (t.Prior.Status.Status != storage.Deployed || t.Prior.Unsettled != "")
	}
	r.Describe(&a.Release)
	if !a.ForReport {
		return nil
	}
	var err error
	a.Objects, err = r.Masks.YAML(slices.Concat(p.Change.Request.Folder.Objects, p.Record.All()))
	return err
}

// unrepeatable returns the fields of a stored revision that rendering it again doesn't give. They may be generated passwords.
func (t *Task) unrepeatable(ctx context.Context, want *Want, p *Proposal) diff.Fields {
	d := p.Draft
	if d == nil {
		d, _ = t.draft(log.Muted(ctx), want, p) // An unchanged chart never fails a preview.
	}
	fields := diff.Fields{}
	if d == nil || d.Record == nil {
		fields[diff.Everything] = []string{""}
	} else {
		fields.Add(p.Record.All(), d.Record.All())
	}
	return fields
}

// recall renders the revision that the state describes again. The caller must hold each object to its digest.
func (t *Task) recall(ctx context.Context, want *Want, p *Proposal) []object.Object {
	if want.Earlier == nil {
		return nil
	}
	if p.Action == Resume {
		return p.Record.All()
	}
	stored, err := values.Parse(values.File{Data: t.Prior.Inputs.Values})
	if err != nil {
		return nil
	}
	quiet := log.Muted(ctx)
	in := want.Earlier.Input(quiet)
	in.Values.Layers, in.Release, in.Stack = []map[string]any{stored}, t.Release, want.Draft.Stack
	at := p.Draft.Options
	at.Revision, at.Operation, at.Deployed = t.Prior.Status.Revision, t.Prior.Operation, t.Prior.Operation != plan.Install
	if record := draft.Probe(quiet, in, at, at.Model).Record; record != nil {
		return record.All()
	}
	return nil
}

// hasUnknownSecrets reports a revision in effect that is newer than the one in the state, and is ours or may be a rollback
// to one of ours, so that nothing says what is secret in it.
func hasUnknownSecrets(history storage.History, target int, state State) (unknown bool) {
	wrote := slices.ContainsFunc(history, func(head storage.Head) bool { return head.Labels[storage.InputsLabel] != "" })
	for _, head := range slices.Backward(history.InEffect()) {
		if head.Labels.HasInputs(state.Inputs.Digest()) {
			break
		}
		unknown = unknown || wrote && head.Revision != target
	}
	return unknown
}
