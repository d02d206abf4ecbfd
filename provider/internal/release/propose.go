package release

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Proposal is a course with all that it needs. A preview prints it, and an update carries it out.
type Proposal struct {
	Course
	History storage.History
	Cluster Identity
	// Adopts says that the release was someone else's.
	Adopts bool

	// Record is the revision to bring about, and Earlier the others whose objects may exist, the oldest first.
	Record  *storage.Record
	Earlier []*storage.Record
	// Draft is nil if nothing was rendered.
	Draft   *draft.Draft
	Change  plan.Change
	Checked check.Result

	// readable is false in a preview that has only the state to go by. It then has no stored records.
	readable bool
	preview  bool
	// rehearsal says that the update is under way, and about to uninstall the release that this one replaces.
	rehearsal bool
}

// Propose works out an update from the history as it has just been read, and the APIs as they have been since a given time.
func (t *Task) Propose(ctx context.Context, want *Want, history storage.History, since time.Time) (p *Proposal, err error) {
	p = &Proposal{History: history, readable: true}
	if p.Cluster, err = t.Identify(ctx, history.Marks(), true); err != nil {
		return nil, err
	}
	if _, err := t.Cluster.DiscoveredSince(ctx, since); err != nil {
		return nil, err
	}
	if err = t.prepare(ctx, want, p); err != nil {
		p.Warn(ctx)
	}
	return p, err
}

// prepare chooses the course, and renders, plans and checks what that needs.
// A new resource that meets the release's objects without their records looks for those in other namespaces.
func (t *Task) prepare(ctx context.Context, want *Want, p *Proposal) error {
	unprepared := *p
	err := t.prepareByHistory(ctx, want, p)
	if !p.readable || len(p.History) > 0 || t.Prior != nil || !p.Change.FindsOwnObjects() {
		return err
	}
	elsewhere, unsearched := t.historyElsewhere(ctx)
	if len(elsewhere) == 0 {
		return cmp.Or(err, unsearched)
	}
	*p = unprepared
	p.History = elsewhere
	log.Warn(ctx, "the records of release %s are in namespace %s, and adopting it copies them. Stop the tool that keeps them there, "+
		"or it may still upgrade or uninstall the release: suspend a Flux HelmRelease, and then delete it", t.Release, elsewhere.Latest().Release.Namespace)
	return t.prepareByHistory(ctx, want, p)
}

func (t *Task) prepareByHistory(ctx context.Context, want *Want, p *Proposal) (err error) {
	if p.readable {
		if err := t.requireHome(ctx, p.History); err != nil {
			return err
		}
		if p.Adopts, err = t.admit(want, p.History); err != nil {
			return err
		}
	}
	open := sync.OnceValues(func() ([]*storage.Record, error) {
		if !p.readable {
			return nil, nil
		}
		return t.Open(ctx, p.History)
	})
	if p.Course = want.course(p.History); p.Action != Revise {
		if p.Earlier, err = open(); err != nil {
			return err
		}
		if err := t.reuse(ctx, want, p); err != nil {
			return err
		}
	}
	if p.Action != Revise {
		return t.examine(ctx, want, p)
	}
	err = t.revise(ctx, want, p, open)
	// A record that can't be read matters more than the chart.
	_, unread := open()
	return cmp.Or(unread, err)
}

// revise renders a new revision and examines it.
func (t *Task) revise(ctx context.Context, want *Want, p *Proposal, open func() ([]*storage.Record, error)) error {
	at, err := t.moment(ctx, want, p)
	if err != nil {
		return err
	}
	if p.Earlier, err = open(); err != nil {
		return err
	}
	at.KeepGenerated = true
	for _, record := range p.Earlier {
		at.Earlier = append(at.Earlier, record.All()...)
	}
	if p.Draft, err = draft.Make(ctx, want.Draft, at); err != nil {
		return err
	}
	p.Record = p.Draft.Record
	return t.examine(ctx, want, p)
}

// examine plans and checks the proposal's record.
func (t *Task) examine(ctx context.Context, want *Want, p *Proposal) (err error) {
	if p.Record == nil {
		return nil
	}
	if p.Change, err = t.planChange(ctx, want, p); err != nil {
		return err
	}
	if !p.preview && p.Action != Keep {
		if err := p.Change.Unreadable(); err != nil {
			return err
		}
	}
	if p.Action == Keep && !want.RenderDecides {
		if err := p.Change.Err(); err != nil {
			return err
		}
		return t.requireRepairRights(ctx, want, p)
	}
	if err := t.check(ctx, want, p); err != nil || p.Draft.HasUnknowns() {
		// What a stand-in deletes, the real value may not. The update decides.
		return err
	}
	return p.Change.Unconsented()
}

func (t *Task) check(ctx context.Context, want *Want, p *Proposal) (err error) {
	basis := check.Release{
		Draft: p.Draft, Change: p.Change, Preview: p.preview, Final: p.rehearsal, Digests: t.Before().Objects,
		Records: t.Records().API(), RecordVerbs: recordVerbs(p, t.MaxHistory),
		Waits: t.Waits, SkipChecks: t.SkipChecks, ServerDryRun: t.ServerDryRun,
	}
	if p.Action == Revise {
		basis.Placeholder = t.Records().Likeness(p.Revision, t.Labels)
	}
	if uninstall := want.Replaces.Uninstall; uninstall != nil && p.preview {
		basis.Preceding = uninstall.Removals()
	}
	if good := p.LastGood(); good != nil {
		basis.Before = good.Objects
	}
	p.Checked, err = check.Run(ctx, basis)
	return err
}

// reuse takes up the newest revision, unless the chart now renders differently in a way that matters.
func (t *Task) reuse(ctx context.Context, want *Want, p *Proposal) (err error) {
	var stored *storage.Record
	if p.readable {
		stored = p.Earlier[len(p.Earlier)-1]
	}
	prior := t.Before()
	known := prior.Status.Revision == p.Revision && prior.Inputs.Digest() == want.Inputs.Digest() && prior.Conceals(want.Draft.Values) &&
		prior.Declared == want.Draft.Declared.Digest() && !want.Draft.Declared.Unknown
	if p.Action == Resume || want.RenderDecides || !known {
		if p.Draft, err = t.draft(ctx, want, p); err != nil {
			return err
		}
		// A failure may have been put right in the cluster, in a way that a lookup sees.
		decides := want.RenderDecides || p.History.Latest().Status == storage.Failed
		// The state's digests miss a change to an object that has a generated field, unless a post-renderer made it.
		if decides && (!t.matches(ctx, p.Draft, stored) || stored == nil && p.Draft.EditsDiffer(ctx, prior.PostRendered)) {
			p.Course = next(p.History)
			return nil
		}
		p.Record = p.Draft.Record
	}
	if stored != nil {
		p.Record = stored
		p.Earlier = p.Earlier[:len(p.Earlier)-1]
	}
	return nil
}

func (t *Task) draft(ctx context.Context, want *Want, p *Proposal) (*draft.Draft, error) {
	at, err := t.moment(ctx, want, p)
	if err != nil {
		return nil, err
	}
	return draft.Make(ctx, want.Draft, at)
}

func (t *Task) moment(ctx context.Context, want *Want, p *Proposal) (at draft.Options, err error) {
	_, deployed := p.History.LastGood()
	at = draft.Options{Revision: p.Revision, Operation: p.Operation, Preview: p.preview, Deployed: deployed}
	if at.Model, err = want.Surroundings.Model(ctx, p.preview); err == nil && !p.preview {
		at.Model, err = t.awaitOutstanding(ctx, want, at)
	}
	return at, err
}

// matches compares a draft with a stored revision, or else with the digests in the state.
func (t *Task) matches(ctx context.Context, d *draft.Draft, stored *storage.Record) bool {
	switch {
	case d.Record == nil:
		// Nothing is known to differ.
		return true
	case stored != nil:
		return d.Matches(ctx, stored)
	}
	same := func(was map[string]string, objects []object.Object) bool {
		now := digests(objects)
		return len(now) == len(was) && !slices.ContainsFunc(slices.Collect(maps.Keys(now)), func(id string) bool {
			return now[id] != was[id] && !d.Generated(ctx).Has(object.ParseID(id), "")
		})
	}
	return same(t.Before().Objects, d.Record.Objects) && same(t.Before().Hooks, runnable(d.Record.Hooks))
}

// LastGood returns the revision that was deployed before this one, if there is one and it could be read.
func (p *Proposal) LastGood() *storage.Record {
	good, _ := p.History.LastGood()
	for _, record := range p.Earlier {
		if record.Revision() == good.Revision {
			return record
		}
	}
	return nil
}

// Warn tells the user what the checks found.
func (p *Proposal) Warn(ctx context.Context) {
	warnings, _ := validate.Word(p.Checked.Findings)
	for _, warning := range warnings {
		log.Found(ctx, warning)
	}
}

// StateAfter describes the release once the proposal has been carried out.
func (t *Task) StateAfter(ctx context.Context, want *Want, p *Proposal) *State {
	state := t.Before()
	if d := p.Draft; d != nil && p.Record != nil {
		state = State{
			Files: want.Draft.Chart.Files(), LoadBalancers: state.LoadBalancers, Dropped: state.Dropped,
			Masked: d.Masked, SecretWords: d.SecretWords, SecretNotes: d.HasSecrets(),
			Published: want.Draft.Chart.Published, PostRendered: d.PostRendered(),
		}
		secrets, _ := want.Draft.Values.Secrets()
		state.Secrets = union(secrets, d.Derived)
		state.keepSpared(t.Before(), t.Policy.IgnoreDrift)
		state.Describe(ctx, p.Record, d.Folder.Objects, d.Promise)
	}
	state.Declared = want.Draft.Declared.Digest()
	state.Exports = export.Current(t.Before().Exports, t.Exports)
	if p.Record != nil {
		state.Status = t.StatusOf(p.Record)
	}
	state.Status.Status = storage.Deployed
	state.Instance = t.Owner.Instance
	state.Driver = t.Driver
	state.CRDDelete = t.Policy.CRDs.Delete
	state.Cluster = p.Cluster
	state.Inputs = want.Inputs
	state.Operation = p.Operation
	state.Imported, state.Unsettled, state.Drift = false, "", nil
	return &state
}
