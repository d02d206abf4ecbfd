package lifecycle

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

type action int

const (
	// revise makes a new revision.
	revise action = iota
	// resume finishes the newest revision, which was interrupted or failed.
	resume
	// keep leaves the newest revision in place, and repairs drift.
	keep
)

type course struct {
	action    action
	revision  int
	operation release.Operation
}

// choose picks a course from the history alone. The same inputs never make a new revision.
func choose(history release.History, inputs string) course {
	latest := history.Alive().Latest()
	if !latest.Ours() || latest.Labels[release.InputsLabel] != inputs || latest.Removing() || latest.Status == release.Superseded {
		return next(history)
	}
	c := course{action: resume, revision: latest.Revision, operation: release.Operation(latest.Labels[release.OperationLabel])}
	if latest.Status == release.Deployed {
		c.action = keep
	}
	return c
}

// next is a new revision. It is an install until one has succeeded, so that the install hooks run.
func next(history release.History) course {
	c := course{action: revise, revision: history.Latest().Revision + 1, operation: release.Install}
	if _, deployed := history.LastGood(); deployed {
		c.operation = release.Upgrade
	}
	return c
}

// step is a course with all that it needs.
type step struct {
	course
	history release.History
	// readable is false in a preview that has only the state to go by. It then has no stored records.
	readable bool
	cluster  Identity
	adopts   bool

	// record is the revision to bring about, and earlier the others whose objects may exist, the oldest first.
	record  *release.Record
	earlier []*release.Record
	// draft is nil if nothing was rendered.
	draft    *draft.Draft
	findings draft.Findings
}

// prepare chooses the course, and renders and checks what it needs. It writes nothing.
func (t *Task) prepare(ctx context.Context, want *Want, s *step, preview bool) (err error) {
	if s.readable {
		if s.adopts, err = t.admit(ctx, want, s.history); err != nil {
			return err
		}
		if s.earlier, err = t.open(ctx, s.history.InEffect()); err != nil {
			return err
		}
		for _, o := range objectsOf(s.earlier) {
			report.Secrets(ctx).AddPossible(object.SecretData(o.Unstructured)...)
		}
	}
	s.course = choose(s.history, want.Inputs.Digest())
	if want.Draft.Values.Unsure() {
		s.course = next(s.history)
	}
	if s.action != revise {
		if err := t.reuse(ctx, want, s, preview); err != nil {
			return err
		}
	}
	if s.action == revise {
		if s.draft, err = t.draft(ctx, want, s, preview); err != nil {
			return err
		}
		s.record = s.draft.Record
	}
	if s.action != keep || want.DependenciesChanged {
		s.findings, err = s.draft.Check(ctx, t.past(want, s))
	}
	return err
}

func (t *Task) past(want *Want, s *step) draft.Past {
	past := draft.Past{Digests: t.prior().Objects, Replaces: want.Replaces, Claim: want.Claim, Stack: t.Owner.Stack, CreateNamespace: want.CreateNamespace}
	if good := s.lastGood(); good != nil {
		past.Before = good.Objects
	}
	return past
}

// reuse takes up the newest revision, unless the chart now renders differently in a way that matters.
func (t *Task) reuse(ctx context.Context, want *Want, s *step, preview bool) (err error) {
	var stored *release.Record
	if s.readable {
		stored = s.earlier[len(s.earlier)-1]
	}
	known := t.prior().Status.Revision == s.revision && t.prior().Inputs.Digest() == want.Inputs.Digest() && t.prior().Conceals(want.Draft.Values)
	if s.action == resume || want.DependenciesChanged || !known {
		if s.draft, err = t.draft(ctx, want, s, preview); err != nil {
			return err
		}
		// A failure may have been put right in the cluster, in a way that a lookup sees.
		if (want.DependenciesChanged || s.history.Latest().Status == release.Failed) && !t.matches(ctx, s.draft, stored) {
			s.course = next(s.history)
			return nil
		}
		s.record = s.draft.Record
	}
	if stored != nil {
		s.record, s.earlier = stored, s.earlier[:len(s.earlier)-1]
	}
	return nil
}

func (t *Task) draft(ctx context.Context, want *Want, s *step, preview bool) (*draft.Draft, error) {
	m, err := want.Model(ctx)
	if err != nil {
		return nil, err
	}
	_, deployed := s.history.LastGood()
	return draft.Make(ctx, want.Draft, draft.Scene{Model: m, Revision: s.revision, Operation: s.operation, Preview: preview, Deployed: deployed})
}

// matches compares a draft with a stored revision, or else with the digests in the state.
func (t *Task) matches(ctx context.Context, d *draft.Draft, stored *release.Record) bool {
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
	return same(t.prior().Objects, d.Record.Objects) && same(t.prior().Hooks, runnable(d.Record.Hooks))
}

// lastGood returns the revision that was deployed before this step, if there is one and it could be read.
func (s *step) lastGood() *release.Record {
	good, _ := s.history.LastGood()
	for _, record := range s.earlier {
		if record.Revision() == good.Revision {
			return record
		}
	}
	return nil
}

// state describes the release once the step has succeeded.
func (t *Task) state(ctx context.Context, want *Want, s *step) *State {
	state := t.prior()
	if s.draft != nil && s.record != nil {
		state = State{Files: want.Draft.Chart.Files(), Masked: s.draft.Masked, LoadBalancers: state.LoadBalancers, Dropped: state.Dropped}
		state.Secrets, state.SecretNotes = want.Draft.Values.Secrets()
		state.Secrets = slices.Compact(slices.Sorted(slices.Values(append(state.Secrets, s.draft.Derived...))))
		state.describe(s.record, s.draft.Folder.Objects, report.Secrets(ctx).CleanValue)
	}
	if s.record != nil {
		state.Status = t.statusOf(s.record)
	}
	state.Instance, state.Driver, state.Cluster = t.Owner.Instance, t.Driver, s.cluster
	state.Inputs, state.Operation, state.Status.Status = want.Inputs, s.operation, release.Deployed
	state.Imported, state.Unsettled, state.Drift = false, "", nil
	return &state
}
