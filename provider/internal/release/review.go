package release

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// heading is what a review says before anything has been read or rendered.
func heading(ctx context.Context, s Spec) review.Release {
	r := review.Release{Action: review.Unknown}
	if chart := s.Render.Chart; chart != nil {
		r.Chart = log.Clean(ctx, chart.Name)
		r.Version = log.Clean(ctx, chart.Version)
		r.Commits = CommitsOf(chart.Commits, s.Before().Commits)
	}
	for i, commit := range r.Commits {
		r.Commits[i].Chart = log.Clean(ctx, commit.Chart)
	}
	return r
}

// CommitsOf pairs the commit of each chart that comes from git with the one that is deployed.
func CommitsOf(now, deployed []source.Commit) (commits []review.Commit) {
	for _, c := range now {
		commit := review.Commit{Chart: c.Chart, Commit: c.ID}
		for _, earlier := range deployed {
			// Two refs may each give a chart of this name.
			if earlier.Chart == c.Chart && (commit.Previous == "" || earlier.Ref == c.Ref) {
				commit.Previous = earlier.ID
			}
		}
		commits = append(commits, commit)
	}
	return commits
}

// reviewChange describes a preview as far as it got, and for a report gives the objects as masked YAML.
func reviewChange(ctx context.Context, p Prepared, failure error) (review.Release, []byte, error) {
	s := p.Spec
	r := heading(ctx, s)
	for _, text := range notChecked(p, failure != nil) {
		r.NotChecked = append(r.NotChecked, log.Clean(ctx, text))
	}
	if failure != nil && (!s.ForReport || ctx.Err() != nil) {
		return r, nil, nil
	}
	masks := masksOf(ctx, p)
	for _, finding := range p.Checked.Findings {
		r.Findings = append(r.Findings, masks.Finding(finding))
	}
	r.Revision = p.Revision
	planned := p.Change.Request.Operation != ""
	switch {
	case p.Action == Keep:
		r.Action = review.Keep
	case planned:
		r.Action = review.Action(p.Operation)
	}
	// Without the records, a fresh render's generated fields would pass for drift.
	if !planned || p.Action == Keep && !p.Readable {
		return r, nil, nil
	}
	r.Partial = isPartial(p)
	steps := reviewOfSteps(ctx, p, masks)
	reviewAdoption(ctx, p, masks, &r)
	steps.Describe(&r)
	if s.Mode == Preview && steps.AssumesRewrites() {
		r.NotChecked = append(r.NotChecked, "whether values that differ from the chart's are a webhook's work, as this diff assumes: that takes a dry run")
	}
	if !s.ForReport {
		return r, nil, nil
	}
	objects, err := steps.Masks.YAML(slices.Concat(p.Change.Request.Folder.Objects, p.Record.All()))
	return r, objects, err
}

// onlyOnline is what every offline preview misses. A check that misses more for some charts says so itself.
const onlyOnline = "what only the cluster knows, since this preview is offline: rights, owners, hand edits, instances of CRDs, " +
	"and its own APIs, Pod Security levels, policies, webhooks, limits, quotas and classes"

// notChecked lists what a preview had to take on trust. For one that failed, it lists what may have made a finding wrong.
func notChecked(p Prepared, failed bool) []string {
	var texts []string
	if p.Forbidden {
		texts = append(texts, fmt.Sprintf("who owns the release: these credentials can't read Helm's records (%ss in namespace %s)",
			p.Storage.Driver, p.Spec.Release.Namespace))
	}
	if p.Draft != nil {
		texts = slices.Concat(texts, p.Draft.NotChecked, p.Checked.NotChecked)
	}
	if failed {
		return texts
	}
	if data := unknownData(p); len(data) > 0 {
		texts = append(texts, "whether this update deletes "+log.Some(data, 10))
	}
	texts = append(texts, review.DataNotChecked(p.Change)...)
	if isPartial(p) {
		texts = append(texts, fmt.Sprintf("how far the cluster is from revision %d, which is the old side here, and so immutable fields", p.Spec.Prior.Status.Revision))
	}
	if p.Spec.offline() && p.Record != nil && p.Action != Keep {
		texts = append(texts, onlyOnline)
	}
	return texts
}

// unknownData names the deployed objects with data of which it depends on an unknown input whether the chart still has them.
func unknownData(p Prepared) []string {
	if p.Draft == nil || p.Action == Keep {
		return nil
	}
	var names []string
	for _, o := range p.Spec.Before().revision().Objects {
		isData := plan.MayHoldData(o) && !object.Kept(o)
		if isData && (p.Record == nil || p.Draft.IsUnknown(o.Key())) {
			names = append(names, o.Key().String())
		}
	}
	return names
}

// isPartial reports an offline preview of an upgrade from a revision that the cluster may be far from.
func isPartial(p Prepared) bool {
	prior := p.Spec.Prior
	upgradesOffline := p.Change.Request.Offline && p.Action != Keep && p.Operation == plan.Upgrade
	return upgradesOffline && prior != nil && !prior.isSettled()
}

// oldSide is the state whose objects are the old side of the diff.
func oldSide(s Spec) State {
	if s.Replaces.State != nil {
		return *s.Replaces.State
	}
	return s.Before()
}

func masksOf(ctx context.Context, p Prepared) review.Masks {
	masks := review.Masks{Secret: []diff.Fields{oldSide(p.Spec).Masked}, Texts: log.Secrets(ctx)}
	if p.Draft != nil {
		masks.Secret = append(masks.Secret, p.Draft.Masked)
		masks.Unknown = p.Draft.Unknown
	}
	return masks
}

// reviewOfSteps gathers what it takes to show the two sides of each step.
func reviewOfSteps(ctx context.Context, p Prepared, masks review.Masks) review.Review {
	prior := p.Spec.Before()
	r := review.Review{Change: p.Change, Masks: masks, Digests: map[string]string{}, Dropped: prior.Dropped}
	maps.Copy(r.Digests, prior.Hooks)
	maps.Copy(r.Digests, prior.Objects)
	if p.Change.Request.Offline {
		r.Folder = prior.Folder
	}
	showsObjects := p.Spec.ForReport || len(p.Change.Steps()) > 0
	if p.Action != Revise && showsObjects {
		r.Masks.Secret = append(r.Masks.Secret, unrepeatable(ctx, p))
	}
	if p.Action == Keep {
		return r
	}
	r.Stored = p.Checked.AsStored
	r.UnknownLookups = len(p.Draft.UnknownLookups) > 0
	r.Change.Folder = p.Checked.FolderSteps(p.Change.Folder)
	if len(p.Change.Request.InEffect) > 0 {
		r.Masks.Generated = p.Draft.Generated(ctx)
	}
	if p.Readable {
		r.UnknownSecrets = hasUnknownSecrets(p.History, p.Revision, oldSide(p.Spec))
	} else if p.Spec.Prior != nil {
		r.UnknownSecrets = true
		r.Deployed = p.Deployed
	}
	return r
}

// unrepeatable returns the fields of a stored revision that rendering it again doesn't give. They may be generated passwords.
func unrepeatable(ctx context.Context, p Prepared) diff.Fields {
	d := p.Draft
	if d == nil {
		d, _ = renderAgain(log.Muted(ctx), p.Spec, p.Observed, p.Course) // An unchanged chart never fails a preview.
	}
	if d == nil || d.Record == nil {
		return diff.Fields{diff.Everything: {""}}
	}
	fields := diff.Fields{}
	fields.Add(p.Record.All(), d.Record.All())
	return fields
}

// hasUnknownSecrets reports a revision in effect that is newer than the one in the state, and is ours or may be a rollback
// to one of ours, so that nothing says what is secret in it.
func hasUnknownSecrets(history storage.History, target int, state State) bool {
	if !slices.ContainsFunc(history, func(head storage.Head) bool { return head.Labels[storage.InputsLabel] != "" }) {
		return false
	}
	for _, head := range slices.Backward(history.InEffect()) {
		if head.Labels.HasInputs(state.Inputs.Digest()) {
			return false
		}
		if head.Revision != target {
			return true
		}
	}
	return false
}
