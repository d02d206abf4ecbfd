package release

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

// Target is the revision that a release is brought to, or for an uninstall its newest one.
type Target struct {
	Course
	// Record is nil if there is none to read and none was rendered.
	Record *storage.Record
	// Earlier holds the other revisions whose objects may exist, the oldest first.
	Earlier []*storage.Record
	// Draft is nil if nothing was rendered.
	Draft *draft.Draft
	// Deployed is the old side of its objects, in a preview that can't read the records.
	Deployed map[object.Key]skeleton.Old
}

// renderTarget chooses the course, and renders the chart unless the newest record is known to be what it would render.
func renderTarget(ctx context.Context, s Spec, o Observed) (Target, error) {
	t, err := chooseTarget(ctx, s, o)
	lacksOldSide := !o.Readable && s.Prior != nil && t.Action != Keep
	isRendered := err == nil && t.Draft != nil && t.Record != nil
	if lacksOldSide && isRendered {
		t.Deployed = recallDeployed(log.Muted(ctx), s, t)
	}
	return t, err
}

func chooseTarget(ctx context.Context, s Spec, o Observed) (Target, error) {
	switch s.Goal {
	case Uninstall:
		return storedTarget(o, Course{}), nil
	case FindDrift:
		return driftTarget(s, o), nil
	}
	course := chooseCourse(s, o.History)
	if course.Action == Revise || s.recheck {
		return renderRevision(ctx, s, o)
	}
	t := storedTarget(o, course)
	if isKnownToMatch(s, course) {
		return t, nil
	}
	d, err := renderAgain(ctx, s, o, course)
	if err != nil {
		return Target{Course: course, Draft: d}, err
	}
	// A failure may have been put right in the cluster, in a way that a lookup sees.
	renderDecides := s.RenderDecides || o.History.Latest().Status == storage.Failed
	if renderDecides && rendersDifferently(ctx, d, t.Record, s.Before()) {
		return renderRevision(ctx, s, o)
	}
	t.Draft = d
	if t.Record == nil {
		t.Record = d.Record
	}
	return t, nil
}

// storedTarget takes up the newest record, if that could be read.
func storedTarget(o Observed, course Course) Target {
	if len(o.InEffect) == 0 {
		return Target{Course: course}
	}
	newest := len(o.InEffect) - 1
	return Target{Course: course, Record: o.InEffect[newest], Earlier: slices.Clip(o.InEffect[:newest])}
}

// isKnownToMatch reports a deployed revision that the state describes fully, so that a render would add nothing.
func isKnownToMatch(s Spec, course Course) bool {
	prior := s.Before()
	sameRevision := prior.Status.Revision == course.Revision && prior.Inputs.Digest() == s.Inputs.Digest()
	samePromise := prior.Declared == s.Render.Declared.Digest() && !s.Render.Declared.Unknown
	isDescribed := sameRevision && samePromise && prior.Conceals(s.Render.Values)
	return isDescribed && course.Action == Keep && !s.RenderDecides
}

// renderRevision renders a new revision, whose generated values keep the form that the revisions in effect have.
func renderRevision(ctx context.Context, s Spec, o Observed) (Target, error) {
	t := Target{Course: newRevision(o.History), Earlier: o.InEffect}
	options, err := renderOptions(ctx, s, o, t.Course)
	if err != nil {
		return t, err
	}
	options.KeepGenerated = true
	for _, record := range o.InEffect {
		options.Earlier = append(options.Earlier, record.All()...)
	}
	t.Draft, err = draft.Make(ctx, s.Render, options)
	if err != nil {
		return t, err
	}
	if t.Draft.Record == nil && s.Prior != nil {
		t.Draft = withStandInSecrets(ctx, s, options, t.Draft)
	}
	t.Record = t.Draft.Record
	return t, nil
}

// renderAgain renders the chart only to look at it.
func renderAgain(ctx context.Context, s Spec, o Observed, course Course) (*draft.Draft, error) {
	options, err := renderOptions(ctx, s, o, course)
	if err != nil {
		return nil, err
	}
	return draft.Make(ctx, s.Render, options)
}

// renderOptions has the cluster as it is at the release's turn. An update waits for that, and a preview assumes it.
func renderOptions(ctx context.Context, s Spec, o Observed, course Course) (draft.Options, error) {
	_, deployed := o.History.LastGood()
	options := draft.Options{Revision: course.Revision, Operation: course.Operation, Preview: s.Mode != Apply, Deployed: deployed}
	var err error
	options.Model, err = s.Dependencies.Model(ctx, options.Preview)
	if err == nil && s.Mode == Apply {
		options.Model, err = awaitPromisedAPIs(ctx, s, options)
	}
	return options, err
}

// rendersDifferently compares a draft with the stored revision, or where that is nil with the state.
func rendersDifferently(ctx context.Context, d *draft.Draft, stored *storage.Record, state State) bool {
	if stored != nil {
		return d.Record != nil && !d.Matches(ctx, stored)
	}
	// The digests miss a change to an object that has a generated field, unless a post-renderer made it.
	return !matchesDigests(ctx, d, state) || d.EditsDiffer(ctx, state.PostRendered)
}

// matchesDigests reports that only objects with generated fields are known to differ from those of a state.
func matchesDigests(ctx context.Context, d *draft.Draft, state State) bool {
	if d.Record == nil {
		return true
	}
	same := func(was, now map[string]string) bool {
		if len(was) != len(now) {
			return false
		}
		for id, digest := range now {
			if digest != was[id] && !d.Generated(ctx).Has(object.ParseID(id), "") {
				return false
			}
		}
		return true
	}
	return same(state.Objects, digests(d.Record.Objects)) && same(state.Hooks, digests(runnable(d.Record.Hooks)))
}

// LastGood returns the revision that was deployed before the target, if there is one and it could be read.
func (p *Prepared) LastGood() *storage.Record { return lastGood(p.History, p.Earlier) }

func lastGood(history storage.History, earlier []*storage.Record) *storage.Record {
	good, _ := history.LastGood()
	for _, record := range earlier {
		if record.Revision() == good.Revision {
			return record
		}
	}
	return nil
}

// awaitPromisedAPIs returns the model once it has those of the dependencies' promised APIs that the chart needs.
// A promise may be broken, and Helm wouldn't wait options all, so after the timeout the chart is rendered with what there is.
func awaitPromisedAPIs(ctx context.Context, s Spec, options draft.Options) (*model.Model, error) {
	deadline := time.Now().Add(s.Waits.Timeout)
	for {
		outstanding := options.Model.Outstanding()
		if len(outstanding) == 0 || !draft.NeedsOutstanding(ctx, s.Render, options) {
			return options.Model, nil
		}
		err := ready.Wait{Cluster: s.Cluster.Client, Stage: "dependencies", Timeout: time.Until(deadline)}.AnyAPI(ctx, outstanding)
		if errors.Is(err, ready.ErrTimeout) {
			log.Warn(ctx, "going on without %s, which a dependency was to bring and the cluster doesn't serve after %s",
				log.Some(outstanding, 10), s.Waits.Timeout)
			return options.Model, nil
		}
		if err != nil {
			return nil, err
		}
		catalog, err := s.Cluster.Client.Catalog(ctx)
		if err != nil {
			return nil, err
		}
		options.Model = options.Model.Over(catalog)
	}
}
