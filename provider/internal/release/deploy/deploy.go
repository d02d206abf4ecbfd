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

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Update brings the release to what is wanted. With an error, a state says that something was written.
func Update(ctx context.Context, task *release.Task, want *release.Want) (*release.State, error) {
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
		err = o.applier(p.Record).CreateNamespace(planning, p.Change.CreateNamespace)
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
	log.Status(ctx, "revision %d is deployed", p.Revision)
	return state, nil
}

func announce(ctx context.Context, p *release.Proposal) {
	p.Warn(ctx)
	for _, step := range plan.With(p.Change.Folder, plan.Keep) {
		log.Info(ctx, "%s", review.Left(step))
	}
	for _, step := range p.Change.Losses() {
		log.Warn(ctx, "data loss: deleting %s, since %s", step.Loss(), step.Reason)
	}
}

// begin writes the record that says what is under way, and whose it is.
func (o *operation) begin(ctx context.Context, want *release.Want, p *release.Proposal, state *release.State) error {
	marks := storage.Labels{
		storage.OwnerLabel: o.Owner.Resource, storage.StackLabel: o.Owner.Stack,
		storage.ProviderLabel: o.Owner.Provider, storage.DefaultProviderLabel: o.Owner.DefaultProvider,
		storage.InstanceLabel: o.Owner.Instance, storage.CRDDeleteLabel: o.Policy.CRDs.Delete, storage.NamesLabel: storage.PlainNames,
	}
	if marks[storage.ProtectDataLabel] = ""; o.Owner.ProtectData != nil {
		marks[storage.ProtectDataLabel] = strconv.FormatBool(*o.Owner.ProtectData)
	}
	isSecret := func(key object.Key) bool { return log.Secrets(ctx).CleanName(key.Path()) != key.Path() }
	if state.SecretNames || o.Before().SecretNames || slices.ContainsFunc(object.Keys(p.Record.All()), isSecret) {
		marks[storage.NamesLabel] = ""
	}
	if p.Adopts || p.Action != release.Keep && p.Change.Inherits() || p.History.Marks()[storage.AdoptedLabel] != "" {
		marks[storage.AdoptedLabel] = "true"
	}
	if p.Action == release.Keep {
		// Whoever updates a release has given up destroying it.
		maps.Copy(marks, storage.NewDestroy(""))
		maps.Copy(marks, p.Record.Labels().Unsalted())
		return o.store().Label(ctx, p.Record, marks)
	}
	labels := p.Record.Labels()
	maps.Copy(labels, o.Labels)
	labels.Apply(marks)
	labels.Apply(storage.NewDestroy(""))
	labels[storage.InputsLabel] = storage.Salted(want.Inputs.Digest())
	labels[storage.OperationLabel] = string(p.Operation)
	p.Record.NoteExisted(p.Change.Existed())
	p.Record.SetStatus(storage.Pending(p.Operation), title(p.Operation)+" under way")
	if p.Action == release.Resume {
		log.Info(ctx, "resuming the %s of revision %d, which was left %s", p.Operation, p.Revision, p.History.Latest().Status)
		return o.store().Save(ctx, p.Record)
	}
	if len(p.Earlier) > 0 {
		p.Record.Follows(p.Earlier[0])
	}
	p.Record.NoteGenerated()
	// As in the Helm 4 CLI, a release that has server-side apply keeps it.
	if want.Draft.Chart.Helm == engine.Helm4 || slices.ContainsFunc(p.Earlier, (*storage.Record).ServerSide) {
		p.Record.SetServerSide()
	}
	return o.store().Create(ctx, p.Record)
}

func title(operation plan.Operation) string {
	return strings.ToUpper(string(operation[:1])) + string(operation[1:])
}

// carryOut makes the cluster match the proposal's record, and completes the state.
func (o *operation) carryOut(ctx context.Context, p *release.Proposal, state *release.State) error {
	applier := o.applier(p.Record)
	if p.Action == release.Keep {
		applier.Dropped = state.Dropped
	}
	defer func() {
		state.Dropped = applier.Dropped
		state.LastApplied = time.Now()
	}()
	if good := p.LastGood(); good != nil && p.Action != release.Keep {
		// It is written once more at the end, which reports any failure.
		go func() { _ = good.Prepare() }()
	}
	err := applier.Run(ctx, p.Change)
	if p.Action != release.Keep {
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
func (o *operation) finish(ctx context.Context, p *release.Proposal, description string) error {
	if p.Action != release.Keep {
		labels := maps.Clone(p.Record.Labels())
		p.Record.Labels().ForgetExisted()
		p.Record.SetStatus(storage.Deployed, description)
		if err := o.store().Save(ctx, p.Record); err != nil {
			p.Record.Labels().Apply(labels)
			return err
		}
		// From here on a failure is no reason to mark the revision failed.
		p.Action = release.Keep
	}
	old := slices.DeleteFunc(slices.Clone(p.History), func(head storage.Head) bool { return head.Revision >= p.Record.Revision() })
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
func (o *operation) retire(ctx context.Context, p *release.Proposal, head storage.Head) (err error) {
	if head.Status != storage.Deployed && !head.Busy() {
		return o.store().LabelRevision(ctx, head.Revision, head.Labels.Unsalted())
	}
	var record *storage.Record
	if i := slices.IndexFunc(p.Earlier, func(r *storage.Record) bool { return r.Revision() == head.Revision }); i >= 0 {
		record = p.Earlier[i]
	} else if record, err = o.store().Load(ctx, head.Revision); err != nil {
		return err
	}
	if strings.HasPrefix(head.Status, "pending-") {
		record.SetStatus(storage.Failed, "Interrupted")
	} else {
		record.SetStatus(storage.Superseded, record.Description())
	}
	return o.store().Save(ctx, record)
}

// fail records a failure, and undoes the attempt if the chart is atomic.
func (o *operation) fail(locked context.Context, p *release.Proposal, state *release.State, cause error) (*release.State, error) {
	state.Unsettled = "the last attempt failed"
	if p.Action == release.Keep {
		return state, cause
	}
	// The last good revision is still in effect, and the next diff starts from it.
	state.InheritSecrets(o.Before())
	state.AddEarlier(p.Earlier)
	state.Status.Status = storage.Failed
	if err := o.markFailed(locked, p, cause); err != nil || !o.Policy.Atomic || locked.Err() != nil {
		return state, errors.Join(cause, err)
	}
	return o.undo(locked, p, state, cause)
}

func (o *operation) markFailed(locked context.Context, p *release.Proposal, cause error) error {
	ctx, cancel := afterwards(locked)
	defer cancel()
	if ctx.Err() != nil {
		return nil
	}
	reason, _, _ := strings.Cut(log.Secrets(ctx).Clean(cause.Error()), "\n")
	p.Record.SetStatus(storage.Failed, fmt.Sprintf("%s failed: %.300s", title(p.Operation), reason))
	return o.store().Save(ctx, p.Record)
}
