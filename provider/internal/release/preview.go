package release

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Preview works out and reports what an update would do. It fills in the account even if it fails.
func (t *Task) Preview(ctx context.Context, want *Want, a *Account) (*Forecast, error) {
	p, unchecked, err := t.look(ctx, want)
	if err != nil {
		return nil, err
	}
	err = t.prepare(ctx, want, p)
	defer p.Warn(ctx)
	if p.Draft != nil {
		unchecked = slices.Concat(unchecked, p.Draft.NotChecked, p.Checked.NotChecked)
	}
	if err != nil {
		// What could not be seen may be why a finding is wrong.
		if a.note(ctx, unchecked); len(unchecked) > 0 {
			log.Info(ctx, "%s", review.NotChecked(unchecked))
		}
		if a.ForReport && ctx.Err() == nil {
			_ = t.describe(ctx, want, p, a) // The failure matters more.
		}
		return nil, err
	}
	forecast := t.forecast(ctx, want, p)
	if err := t.describe(ctx, want, p, a); err != nil {
		return nil, err
	}
	if doubtful := t.doubtfulData(p); len(doubtful) > 0 {
		unchecked = append(unchecked, "whether this update deletes "+log.Some(doubtful, 10))
	}
	unchecked = append(unchecked, review.DataNotChecked(p.Change)...)
	if a.Partial {
		unchecked = append(unchecked, fmt.Sprintf("how far the cluster is from revision %d, which is the old side here", t.Prior.Status.Revision))
	}
	a.note(ctx, unchecked)
	log.Show(ctx, a.Lines())
	t.warn(ctx, p)
	return forecast, nil
}

func (a *Account) note(ctx context.Context, unchecked []string) {
	for _, text := range unchecked {
		a.NotChecked = append(a.NotChecked, log.Clean(ctx, text))
	}
}

// warn is for what no check finds: adoptions, exports and lost data.
func (t *Task) warn(ctx context.Context, p *Proposal) {
	t.warnOfAdoptions(ctx, p)
	t.warnOfExports(ctx, p)
	for _, detachment := range plan.Detachments(p.Change.Steps()) {
		log.Info(ctx, "%s", detachment)
	}
	what := "this update deletes"
	if p.Draft != nil && p.Draft.HasUnknowns() {
		what = "depending on its unknown inputs, this update deletes"
		if p.Change.Unconsented() != nil {
			log.Warn(ctx, "if it does delete data that allowDataLoss doesn't name, the update is refused")
		}
	}
	for _, warning := range review.Losses(what, p.Change) {
		log.Warn(ctx, "%s", warning)
	}
}

// Rehearse finds, while the release that it replaces is still there, what would make an install fail.
func (t *Task) Rehearse(ctx context.Context, want *Want) error {
	p, _, err := t.look(ctx, want)
	if err != nil {
		return err
	}
	p.rehearsal = true
	return t.prepare(ctx, want, p)
}

// doubtfulData names the data objects that the draft has, or might have, only by grace of a stand-in.
func (t *Task) doubtfulData(p *Proposal) (doubtful []string) {
	if p.Draft == nil || p.Action == Keep {
		return nil
	}
	for _, o := range t.Before().revision().Objects {
		if plan.MayHoldData(o) && !object.Kept(o) && (p.Record == nil || p.Draft.IsUnknown(o.Key())) {
			doubtful = append(doubtful, o.Key().String())
		}
	}
	return doubtful
}

// look reads the release's history, or makes one up from the state.
func (t *Task) look(ctx context.Context, want *Want) (p *Proposal, unchecked []string, err error) {
	p = &Proposal{History: t.rememberedHistory(), Cluster: t.Before().Cluster, preview: true}
	if t.Cluster == nil {
		return p, nil, nil
	}
	if !want.Draft.UnknownName {
		history, err := t.History(ctx)
		if p.readable = err == nil; p.readable {
			p.History = history
		} else if !apierrors.IsForbidden(err) {
			return nil, nil, err
		} else {
			unchecked = append(unchecked, fmt.Sprintf("who owns the release: "+
				"these credentials can't read Helm's records (%ss in namespace %s)", t.Driver, t.Release.Namespace))
		}
	}
	if uninstall := want.Replaces.Uninstall; uninstall != nil && uninstall.Request.Release == t.Release {
		p.History = nil
	}
	p.Cluster, err = t.Identify(ctx, p.History.Marks(), p.readable)
	return p, unchecked, err
}

func (t *Task) rememberedHistory() storage.History {
	if t.Prior == nil {
		return nil
	}
	status := t.Prior.Status
	latest := storage.Head{Revision: status.Revision, Status: status.Status, Labels: storage.Labels{
		storage.InputsLabel: t.Prior.Inputs.Digest(), storage.OperationLabel: string(t.Prior.Operation),
	}}
	if !t.Prior.Imported && (t.Prior.Unsettled == "" || status.Status == storage.Failed) {
		latest.Labels[storage.RevisionLabel] = strconv.Itoa(status.Revision)
	}
	if status.Status != storage.Deployed && t.Prior.Operation != plan.Install {
		return storage.History{{Revision: status.Revision - 1, Status: storage.Deployed}, latest}
	}
	return storage.History{latest}
}

// Unaffected reports whether the chart still renders and validates as it did, now that its surroundings have changed.
// It compares digests, so it needs no access to Helm's records.
func (t *Task) Unaffected(ctx context.Context, want *Want) bool {
	p := &Proposal{History: t.rememberedHistory(), Course: Course{Action: Keep, Revision: t.Prior.Status.Revision, Operation: t.Prior.Operation}, preview: true}
	quiet := log.Muted(ctx)
	var err error
	if p.Draft, err = t.draft(quiet, want, p); err != nil || !t.matches(quiet, p.Draft, nil) {
		return false
	}
	if p.Record = p.Draft.Record; p.Record == nil {
		return true
	}
	if p.Change, err = t.planChange(quiet, want, p); err == nil {
		err = t.check(quiet, want, p)
	}
	p.Warn(ctx)
	return err == nil
}
