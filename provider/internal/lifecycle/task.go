// Package lifecycle previews, deploys, observes and uninstalls one release. It reads the release's history, chooses a
// course, and carries that out so that the same call finishes the job after any interruption.
package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Task is one operation on one release.
type Task struct {
	// Cluster is nil in an offline preview.
	Cluster *kube.Client
	// NamedCluster says that the user vouches for which cluster this is.
	NamedCluster bool
	Release      object.Release
	Driver       string
	Owner        Owner
	Settings     apply.Settings
	// Deadline, if set, bounds the whole operation.
	Deadline time.Duration
	// Prior is nil for a new resource.
	Prior *State
}

// Owner is the Pulumi resource that a task acts for.
type Owner struct {
	// Name is how a concurrent operation refers to this one.
	Name string
	// Resource and Stack are digests.
	Resource, Stack string
	Instance        string
}

// Want is the release that the program asks for.
type Want struct {
	Draft  draft.Input
	Inputs Inputs
	// Model gives the cluster as it will be. It is called only if the chart must be rendered.
	Model func(context.Context) (*model.Model, error)
	// DependenciesChanged lets the render decide whether the same inputs need a new revision.
	DependenciesChanged bool

	Description     string
	Labels          map[string]string
	Atomic          bool
	MaxHistory      int
	CreateNamespace bool

	// Successor says that this resource replaces one of the same stack that held the same release.
	Successor bool
	// Replaces is a release that this resource uninstalls first.
	Replaces object.Release
	// Twin is the same for resources that differ only in their names.
	Twin string
	// Orphaned, if set, reports whether no resource in the program holds a release.
	Orphaned func(context.Context, object.Release) bool
	// Claim is as in draft.Past.
	Claim func(object.Key) object.Release
}

func (t *Task) store() release.Store {
	return release.Store{Cluster: t.Cluster, Release: t.Release, Driver: t.Driver}
}

// history reads the release's records. If the other driver holds them, the task goes on with that one:
// two sets of records would share one set of objects.
func (t *Task) history(ctx context.Context) (release.History, error) {
	history, err := t.store().History(ctx)
	if err != nil || len(history) > 0 {
		return history, err
	}
	other := t.store().Other()
	if history, err = other.History(ctx); apierrors.IsForbidden(err) {
		return nil, nil
	} else if len(history) > 0 {
		t.Driver = other.Driver
	}
	return history, err
}

func (t *Task) applier() *apply.Applier {
	return &apply.Applier{Settings: t.Settings, Cluster: t.Cluster, Release: t.Release, Stack: t.Owner.Stack}
}

func (t *Task) prior() State {
	if t.Prior == nil {
		return State{}
	}
	return *t.Prior
}

// bounded applies the task's deadline, counted from started.
func (t *Task) bounded(ctx context.Context, started time.Time) (context.Context, context.CancelFunc) {
	if t.Deadline == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, started.Add(t.Deadline), fmt.Errorf("the resource's customTimeouts of %s ran out", t.Deadline))
}

// afterwards gives a stopped operation a moment to record that, unless the release is no longer its to write.
func afterwards(locked context.Context) (context.Context, context.CancelFunc) {
	if errors.Is(context.Cause(locked), release.ErrLockLost) {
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
func (t *Task) quiet(ctx context.Context) (release.History, error) {
	for told := false; ; told = true {
		history, err := t.store().History(ctx)
		latest := history.Latest()
		if err != nil || !latest.Contested() {
			return history, err
		}
		if time.Since(latest.Touched()) > t.Settings.Timeout {
			report.Warn(ctx, "recovering revision %d, which another tool left %s more than %s ago", latest.Revision, latest.Status, t.Settings.Timeout)
			return history, nil
		}
		if !told {
			report.Info(ctx, "waiting for another tool, whose revision %d is %s; it counts as abandoned after %s", latest.Revision, latest.Status, t.Settings.Timeout)
		}
		if err := kube.Sleep(ctx, 500*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// runHooks runs an event's hooks, and keeps count on the record so that none that finished runs again.
func (t *Task) runHooks(ctx context.Context, applier *apply.Applier, record *release.Record, event string) error {
	return applier.RunHooks(ctx, apply.HookRun{
		Event: event, Hooks: record.Hooks, Done: record.Labels().Ran(event), Ran: record.HookRan,
		Attempt: fmt.Sprintf("%d-%s-%d", record.Revision(), event, record.Started().Unix()),
		Advance: func(done int) error { return t.store().Label(ctx, record, release.Ran(event, done)) },
	})
}

// open reads records with their objects.
func (t *Task) open(ctx context.Context, history release.History) ([]*release.Record, error) {
	records := make([]*release.Record, len(history))
	return records, kube.Each(ctx, history, func(i int, head release.Head) (err error) {
		records[i], err = t.store().Open(ctx, head.Revision)
		return err
	})
}

func objectsOf(records []*release.Record) []object.Object {
	var objects []object.Object
	for _, record := range records {
		objects = append(objects, record.Objects...)
	}
	return objects
}

func hooksOf(records []*release.Record) []object.Hook {
	var hooks []object.Hook
	for _, record := range records {
		hooks = append(hooks, record.Hooks...)
	}
	return hooks
}
