// Package deploy carries out what package lifecycle proposes: it takes the lock, keeps the records and has the Change
// applied, so that the same call finishes the job after any interruption.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/engine"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Update brings the release to what is wanted. With an error, a state says that something was written.
func Update(ctx context.Context, task *lifecycle.Task, want *lifecycle.Want) (*lifecycle.State, error) {
	o, err := newOperation(task)
	if err != nil {
		return nil, err
	}
	planning, cancel := o.bounded(ctx)
	defer cancel()
	// Planning before the lock lets a chart fail without leaving so much as a namespace.
	history, err := o.History(planning)
	if err != nil {
		return nil, causeOf(planning, err)
	}
	p, err := o.Propose(planning, want, history, o.Began)
	if err == nil {
		err = o.applier(p.Record).CreateHome(planning, p.Change.CreateHome)
	}
	if err != nil {
		return nil, causeOf(planning, err)
	}

	locked, unlock, err := o.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	work, stop := o.bounded(locked)
	defer stop()
	if err := o.store().Gather(work, p.History); err != nil {
		return nil, causeOf(work, err)
	}
	if history, err = o.quiet(work); err == nil && !history.Same(p.History) {
		p, err = o.Propose(work, want, history, time.Now())
	}
	if err != nil {
		return nil, causeOf(work, err)
	}
	state := o.StateAfter(work, want, p)
	announce(work, p)
	if err := o.begin(work, want, p, state); err != nil {
		return nil, causeOf(work, err)
	}
	if err := o.carryOut(work, p, state); err != nil {
		return o.fail(locked, p, state, causeOf(work, err))
	}
	report.Status(ctx, "revision %d is deployed", p.Revision)
	return state, nil
}

func announce(ctx context.Context, p *lifecycle.Proposal) {
	p.Warn(ctx)
	for _, step := range change.With(p.Change.Folder, change.Keep) {
		report.Info(ctx, "%s", review.Left(step))
	}
	for _, step := range p.Change.Losses() {
		report.Warn(ctx, "data loss: deleting %s, since %s", step.Loss(), step.Reason)
	}
}

// begin writes the record that says what is under way, and whose it is.
func (o *operation) begin(ctx context.Context, want *lifecycle.Want, p *lifecycle.Proposal, state *lifecycle.State) error {
	marks := release.Labels{
		release.OwnerLabel: o.Owner.Resource, release.StackLabel: o.Owner.Stack,
		release.ProviderLabel: o.Owner.Provider, release.DefaultProviderLabel: o.Owner.DefaultProvider,
		release.InstanceLabel: o.Owner.Instance, release.CRDDeleteLabel: o.Policy.CRDs.Delete, release.NamesLabel: release.PlainNames,
	}
	if marks[release.ProtectDataLabel] = ""; o.Owner.ProtectData != nil {
		marks[release.ProtectDataLabel] = strconv.FormatBool(*o.Owner.ProtectData)
	}
	isSecret := func(key object.Key) bool { return report.Secrets(ctx).CleanName(key.Path()) != key.Path() }
	if state.SecretNames || o.Before().SecretNames || slices.ContainsFunc(object.Keys(p.Record.All()), isSecret) {
		marks[release.NamesLabel] = ""
	}
	if p.Adopts || p.Action != lifecycle.Keep && p.Change.Inherits() || p.History.Marks()[release.AdoptedLabel] != "" {
		marks[release.AdoptedLabel] = "true"
	}
	if p.Action == lifecycle.Keep {
		// Whoever updates a release has given up destroying it.
		maps.Copy(marks, release.NewDestroy(""))
		maps.Copy(marks, p.Record.Labels().Unsalted())
		return o.store().Label(ctx, p.Record, marks)
	}
	labels := p.Record.Labels()
	maps.Copy(labels, o.Labels)
	labels.Apply(marks)
	labels.Apply(release.NewDestroy(""))
	labels[release.InputsLabel] = release.Salted(want.Inputs.Digest())
	labels[release.OperationLabel] = string(p.Operation)
	p.Record.NoteExisted(p.Change.Existed())
	p.Record.SetStatus(release.Pending(p.Operation), title(p.Operation)+" under way")
	if p.Action == lifecycle.Resume {
		report.Info(ctx, "resuming the %s of revision %d, which was left %s", p.Operation, p.Revision, p.History.Latest().Status)
		return o.store().Save(ctx, p.Record)
	}
	if len(p.Earlier) > 0 {
		p.Record.Follows(p.Earlier[0])
	}
	p.Record.NoteGenerated()
	// As in the Helm 4 CLI, a release that has server-side apply keeps it.
	if want.Draft.Chart.Helm == engine.Helm4 || slices.ContainsFunc(p.Earlier, (*release.Record).ServerSide) {
		p.Record.SetServerSide()
	}
	return o.store().Create(ctx, p.Record)
}

func title(operation change.Operation) string {
	return strings.ToUpper(string(operation[:1])) + string(operation[1:])
}

// carryOut makes the cluster match the proposal's record, and completes the state.
func (o *operation) carryOut(ctx context.Context, p *lifecycle.Proposal, state *lifecycle.State) error {
	applier := o.applier(p.Record)
	if p.Action == lifecycle.Keep {
		applier.Dropped = state.Dropped
	}
	defer func() {
		state.Dropped = applier.Dropped
		state.LastApplied = time.Now()
	}()
	if good := p.LastGood(); good != nil && p.Action != lifecycle.Keep {
		// It is written once more at the end, which reports any failure.
		go func() { _ = good.Prepare() }()
	}
	err := applier.Run(ctx, p.Change)
	if p.Action != lifecycle.Keep {
		p.Record.NoteExisted(applier.Adopted)
	} else if err == nil && o.Before().Unsettled != "" {
		// An earlier repair may have written its objects and then timed out.
		err = applier.Await(ctx, p.Record.Objects)
	}
	if err == nil {
		state.LoadBalancers, err = live.Addresses(ctx, o.Cluster, p.Record.Objects)
	}
	if err != nil {
		return err
	}
	if err := o.finish(ctx, p, cmp.Or(o.Description, title(p.Operation)+" complete")); err != nil {
		return err
	}
	// The revision is sound even if an export never appears, so that is no reason to undo it.
	state.Exports, err = o.AwaitExports(ctx, state, p.Record)
	return err
}

// finish marks the record deployed, and tidies the history. Each write stands alone, so a kill between two does no harm.
func (o *operation) finish(ctx context.Context, p *lifecycle.Proposal, description string) error {
	if p.Action != lifecycle.Keep {
		labels := maps.Clone(p.Record.Labels())
		p.Record.Labels().ForgetExisted()
		p.Record.SetStatus(release.Deployed, description)
		if err := o.store().Save(ctx, p.Record); err != nil {
			p.Record.Labels().Apply(labels)
			return err
		}
		// From here on a failure is no reason to mark the revision failed.
		p.Action = lifecycle.Keep
	}
	old := slices.DeleteFunc(slices.Clone(p.History), func(head release.Head) bool { return head.Revision >= p.Record.Revision() })
	if o.MaxHistory > 0 {
		excess := max(0, len(old)+1-o.MaxHistory)
		if err := o.store().Delete(ctx, old[:excess]); err != nil {
			return err
		}
		old = old[excess:]
	}
	for _, head := range old {
		if err := o.retire(ctx, p, head); err != nil {
			return err
		}
	}
	return nil
}

// retire gives an earlier revision its final status.
func (o *operation) retire(ctx context.Context, p *lifecycle.Proposal, head release.Head) (err error) {
	if head.Status != release.Deployed && !head.Busy() {
		return o.store().LabelRevision(ctx, head.Revision, head.Labels.Unsalted())
	}
	var record *release.Record
	if i := slices.IndexFunc(p.Earlier, func(r *release.Record) bool { return r.Revision() == head.Revision }); i >= 0 {
		record = p.Earlier[i]
	} else if record, err = o.store().Load(ctx, head.Revision); err != nil {
		return err
	}
	if strings.HasPrefix(head.Status, "pending-") {
		record.SetStatus(release.Failed, "Interrupted")
	} else {
		record.SetStatus(release.Superseded, record.Description())
	}
	return o.store().Save(ctx, record)
}

// fail records a failure, and undoes the attempt if the chart is atomic.
func (o *operation) fail(locked context.Context, p *lifecycle.Proposal, state *lifecycle.State, cause error) (*lifecycle.State, error) {
	state.Unsettled = "the last attempt failed"
	if p.Action == lifecycle.Keep {
		return state, cause
	}
	// The last good revision is still in effect, and the next diff starts from it.
	state.InheritSecrets(o.Before())
	state.AddEarlier(p.Earlier)
	state.Status.Status = release.Failed
	if err := o.markFailed(locked, p, cause); err != nil || !o.Policy.Atomic || locked.Err() != nil {
		return state, errors.Join(cause, err)
	}
	return o.undo(locked, p, state, cause)
}

func (o *operation) markFailed(locked context.Context, p *lifecycle.Proposal, cause error) error {
	ctx, cancel := afterwards(locked)
	defer cancel()
	if ctx.Err() != nil {
		return nil
	}
	reason, _, _ := strings.Cut(report.Secrets(ctx).Clean(cause.Error()), "\n")
	p.Record.SetStatus(release.Failed, fmt.Sprintf("%s failed: %.300s", title(p.Operation), reason))
	return o.store().Save(ctx, p.Record)
}
