package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// operation is a task with the means to write.
type operation struct {
	*release.Task
	writer  *write.Client
	started time.Time
}

func newOperation(task *release.Task) (*operation, error) {
	writer, err := write.To(task.Cluster)
	return &operation{Task: task, writer: writer, started: time.Now()}, err
}

func (o *operation) store() store.Store { return store.Store{Reader: o.Records(), Writer: o.writer} }

// applier keeps count of its progress on record, which is nil for a release that has none.
func (o *operation) applier(record *storage.Record) *apply.Applier {
	return &apply.Applier{
		Cluster: o.Cluster, Writer: o.writer, Waits: o.Waits, Heirs: o, Progress: progress{o.store(), record},
		ServerSide: record != nil && record.ServerSide(),
	}
}

// Heir implements apply.Heirs.
func (o *operation) Heir(key object.Key) (object.Release, bool) { return o.Peers.Heir(key, o.Release) }

func (o *operation) lock(ctx context.Context) (locked context.Context, unlock func(), err error) {
	patience := min(o.Waits.Timeout, cmp.Or(o.Deadline, o.Waits.Timeout))
	return o.store().Lock(ctx, o.Owner.Name, patience)
}

// bounded applies the task's deadline.
func (o *operation) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Deadline == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, o.started.Add(o.Deadline), fmt.Errorf("the resource's customTimeouts of %s ran out", o.Deadline))
}

// afterwards gives a stopped operation a moment to record that, unless the release is no longer its to write.
func afterwards(locked context.Context) (context.Context, context.CancelFunc) {
	if errors.Is(context.Cause(locked), store.ErrLockLost) {
		return context.WithCancel(locked)
	}
	return context.WithTimeout(context.WithoutCancel(locked), 10*time.Second)
}

// causeOf puts why ctx ended, if it has, in front of the error that this led to.
func causeOf(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		return fmt.Errorf("%w: %w", cause, err)
	}
	return err
}

// quiet returns the history once no other tool is at work on the release, or its record is older than the timeout.
func (o *operation) quiet(ctx context.Context) (storage.History, error) {
	for told := false; ; told = true {
		history, err := o.Records().History(ctx)
		latest := history.Latest()
		if err != nil || !latest.Contested() {
			return history, err
		}
		if time.Since(latest.Touched()) > o.Waits.Timeout {
			log.Warn(ctx, "recovering revision %d, which another tool left %s more than %s ago", latest.Revision, latest.Status, o.Waits.Timeout)
			return history, nil
		}
		if !told {
			log.Info(ctx, "waiting for another tool, whose revision %d is %s; it counts as abandoned after %s", latest.Revision, latest.Status, o.Waits.Timeout)
		}
		if err := kube.Sleep(ctx, 500*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// progress implements apply.Progress in the labels of a record.
type progress struct {
	store  store.Store
	record *storage.Record
}

func (p progress) HookRan(run plan.HookRun, hook object.Hook, started time.Time, succeeded bool) {
	if p.record != nil && p.record.Revision() == run.Revision {
		p.record.HookRan(hook, started, succeeded)
	}
}

func (p progress) HooksFinished(ctx context.Context, event string, count int) error {
	return p.store.Label(ctx, p.record, storage.Ran(event, count))
}

func (p progress) Removing(ctx context.Context) error {
	if p.record == nil {
		return nil
	}
	return p.store.Label(ctx, p.record, storage.Labels{storage.RemovingLabel: strconv.Itoa(p.record.Revision())})
}
