package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Deploy brings the release to what is wanted. With an error, a state says that something was written.
func (t *Task) Deploy(ctx context.Context, want *Want) (*State, error) {
	started := time.Now()
	planning, cancel := t.bounded(ctx, started)
	defer cancel()
	// Planning before the lock lets a chart fail without leaving so much as a namespace.
	history, err := t.history(planning)
	if err != nil {
		return nil, causeOf(planning, err)
	}
	s, err := t.plan(planning, want, history)
	if err != nil {
		return nil, causeOf(planning, err)
	}
	applier := t.applier()
	applier.Predecessor = want.Replaces
	if _, templated := object.Index(s.record.Objects)[applier.Home()]; len(history) == 0 && (want.CreateNamespace || templated) {
		if err := applier.CreateNamespace(planning); err != nil {
			return nil, causeOf(planning, err)
		}
	}

	locked, unlock, err := t.store().Lock(ctx, t.Owner.Name, t.patience())
	if err != nil {
		return nil, err
	}
	defer unlock()
	work, stop := t.bounded(locked, started)
	defer stop()
	if history, err = t.quiet(work); err == nil && !history.Same(s.history) {
		s, err = t.plan(work, want, history)
	}
	if err == nil {
		s.findings.Warn(work)
		err = t.begin(work, want, s)
	}
	if err != nil {
		return nil, causeOf(work, err)
	}

	state := t.state(work, want, s)
	if s.action == keep {
		applier.Dropped = state.Dropped
		err = t.repair(work, want, applier, s)
	} else {
		err = t.carryOut(work, applier, s)
	}
	if err == nil {
		state.LoadBalancers, err = applier.Addresses(work, s.record.Objects)
	}
	if err == nil {
		err = t.finish(work, want, s)
	}
	state.Dropped, state.LastApplied = applier.Dropped, time.Now()
	if err != nil {
		return t.fail(locked, want, s, state, causeOf(work, err))
	}
	report.Status(ctx, "revision %d is deployed", s.revision)
	return state, nil
}

// patience is how long a live holder of the lock is waited for.
func (t *Task) patience() time.Duration {
	return min(t.Settings.Timeout, cmp.Or(t.Deadline, t.Settings.Timeout))
}

func (t *Task) plan(ctx context.Context, want *Want, history release.History) (s *step, err error) {
	s = &step{history: history, readable: true}
	if s.cluster, err = t.identify(ctx, history.Marks(), true); err != nil {
		return nil, err
	}
	if _, err := t.Cluster.Rediscover(ctx); err != nil {
		return nil, err
	}
	return s, t.prepare(ctx, want, s, false)
}

// begin writes the record that says what is under way, and whose it is.
func (t *Task) begin(ctx context.Context, want *Want, s *step) error {
	marks := release.Labels{
		release.OwnerLabel: t.Owner.Resource, release.StackLabel: t.Owner.Stack, release.InstanceLabel: t.Owner.Instance, release.TwinLabel: want.Twin,
	}
	if s.adopts || len(s.findings.Adopts) > 0 || s.findings.Outlived && len(s.history.Alive()) == 0 || s.history.Marks()[release.AdoptedLabel] != "" {
		marks[release.AdoptedLabel] = "true"
	}
	if s.action == keep {
		return t.store().Label(ctx, s.record, marks)
	}
	labels := s.record.Labels()
	maps.Copy(labels, want.Labels)
	maps.Copy(labels, marks)
	labels[release.InputsLabel], labels[release.OperationLabel] = want.Inputs.Digest(), string(s.operation)
	s.record.SetStatus(s.operation.Pending(), title(s.operation)+" under way")
	if s.action == resume {
		report.Info(ctx, "resuming the %s of revision %d, which was left %s", s.operation, s.revision, s.history.Latest().Status)
		return t.store().Save(ctx, s.record)
	}
	if len(s.earlier) > 0 {
		s.record.Follows(s.earlier[0])
	}
	return t.store().Create(ctx, s.record)
}

func title(operation release.Operation) string {
	return strings.ToUpper(string(operation[:1])) + string(operation[1:])
}

// carryOut makes the cluster match the step's record.
func (t *Task) carryOut(ctx context.Context, applier *apply.Applier, s *step) error {
	change := apply.Change{Objects: s.record.Objects, Before: objectsOf(s.earlier), Install: s.operation == release.Install}
	if s.draft != nil {
		change.Folder = s.draft.Folder.Objects
		if yielded := s.draft.Yielded(); len(yielded) > 0 {
			report.Info(ctx, "%s", strings.Join(yielded, "\n"))
		}
		if err := applier.ApplyFolder(ctx, s.draft.Folder); err != nil {
			return err
		}
	}
	if err := t.runHooks(ctx, applier, s.record, "pre-"+string(s.operation)); err != nil {
		return err
	}
	if err := applier.Apply(ctx, change); err != nil {
		return err
	}
	wanted := object.Index(slices.Concat(change.Folder, change.Objects))
	stale := slices.DeleteFunc(slices.Clone(change.Before), func(o object.Object) bool {
		_, stays := wanted[o.Key()]
		return stays || o.Key() == applier.Home()
	})
	holding, err := applier.Leftovers(ctx, apply.Mounting(append(hooksOf(s.earlier), s.record.Hooks...), stale))
	if err != nil {
		return err
	}
	if err := applier.Remove(ctx, append(stale, holding...)); err != nil {
		return err
	}
	if err := applier.Await(ctx, change.Objects); err != nil {
		return err
	}
	return t.runHooks(ctx, applier, s.record, "post-"+string(s.operation))
}

// repair undoes drift from the stored manifest.
func (t *Task) repair(ctx context.Context, want *Want, applier *apply.Applier, s *step) error {
	if missing, err := t.missingFromFolder(ctx); err != nil {
		return err
	} else if len(missing) > 0 {
		catalog, err := t.Cluster.Catalog(ctx)
		if err != nil {
			return err
		}
		folder, err := want.Draft.Folder(catalog.Scope)
		if err == nil {
			err = applier.ApplyFolder(ctx, folder)
		}
		if err != nil {
			return err
		}
	}
	drifted, err := applier.Drift(ctx, s.record.Objects)
	if err != nil {
		return err
	}
	if err := applier.Repair(ctx, drifted); err != nil || t.prior().Unsettled == "" {
		return err
	}
	// An earlier repair may have written its objects and then timed out.
	return applier.Await(ctx, s.record.Objects)
}

// finish marks the record deployed, and tidies the history. Each write stands alone, so a kill between two does no harm.
func (t *Task) finish(ctx context.Context, want *Want, s *step) error {
	if s.action != keep {
		s.record.SetStatus(release.Deployed, cmp.Or(want.Description, title(s.operation)+" complete"))
		if err := t.store().Save(ctx, s.record); err != nil {
			return err
		}
		// From here on a failure is no reason to mark the revision failed.
		s.action = keep
	}
	old := slices.DeleteFunc(slices.Clone(s.history), func(head release.Head) bool { return head.Revision >= s.record.Revision() })
	if want.MaxHistory > 0 {
		excess := max(0, len(old)+1-want.MaxHistory)
		if err := t.store().Delete(ctx, old[:excess]); err != nil {
			return err
		}
		old = old[excess:]
	}
	for _, head := range old {
		if err := t.retire(ctx, s, head); err != nil {
			return err
		}
	}
	return nil
}

// retire gives an earlier revision its final status.
func (t *Task) retire(ctx context.Context, s *step, head release.Head) (err error) {
	if head.Status != release.Deployed && !head.Busy() {
		return nil
	}
	var record *release.Record
	if i := slices.IndexFunc(s.earlier, func(r *release.Record) bool { return r.Revision() == head.Revision }); i >= 0 {
		record = s.earlier[i]
	} else if record, err = t.store().Load(ctx, head.Revision); err != nil {
		return err
	}
	if strings.HasPrefix(head.Status, "pending-") {
		record.SetStatus(release.Failed, "Interrupted")
	} else {
		record.SetStatus(release.Superseded, record.Description())
	}
	return t.store().Save(ctx, record)
}

// fail records a failure, and undoes the attempt if the chart is atomic.
func (t *Task) fail(locked context.Context, want *Want, s *step, state *State, cause error) (*State, error) {
	state.Unsettled = "the last attempt failed"
	if s.action == keep {
		return state, cause
	}
	// The next diff starts from the last good revision, which holds the earlier secrets.
	state.Secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(state.Secrets, t.prior().Secrets))))
	for id, paths := range t.prior().Masked {
		state.Masked[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(state.Masked[id], paths))))
	}
	state.Status.Status = release.Failed
	if err := t.markFailed(locked, s, cause); err != nil || !want.Atomic || locked.Err() != nil {
		return state, errors.Join(cause, err)
	}
	return t.undo(locked, want, s, state, cause)
}

func (t *Task) markFailed(locked context.Context, s *step, cause error) error {
	ctx, cancel := afterwards(locked)
	defer cancel()
	if ctx.Err() != nil {
		return nil
	}
	reason, _, _ := strings.Cut(report.Secrets(ctx).Clean(cause.Error()), "\n")
	s.record.SetStatus(release.Failed, fmt.Sprintf("%s failed: %.300s", title(s.operation), reason))
	return t.store().Save(ctx, s.record)
}
