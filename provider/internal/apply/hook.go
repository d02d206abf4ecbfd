package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// attemptAnnotation, on a hook's object, is "namespace/release attempt". It tells a second try what the first one left.
const attemptAnnotation = "helmchain/hook-attempt"

// Helm's delete and log policies.
const (
	beforeCreation = "before-hook-creation"
	onSuccess      = "hook-succeeded"
	onFailure      = "hook-failed"
)

// HookRun is the hooks of one event of one revision, which may have been interrupted before.
type HookRun struct {
	Event string
	Hooks []object.Hook
	// Attempt is the same each time that this event of this revision is tried.
	Attempt string
	// Done is how many hooks finished on earlier tries. Advance stores a new count.
	Done    int
	Advance func(done int) error
	// Ran is told each hook's outcome.
	Ran func(hook object.Hook, started time.Time, succeeded bool)
}

// RunHooks runs an event's hooks in turn, as Helm does.
func (a *Applier) RunHooks(ctx context.Context, run HookRun) error {
	hooks := object.HooksFor(run.Hooks, run.Event)
	if a.DisableHooks || len(hooks) == 0 {
		return nil
	}
	stage, attempt := run.Event+" hooks", a.Release.String()+" "+run.Attempt
	for i, hook := range hooks {
		started := time.Now()
		// A finished hook that doesn't run, such as a ServiceAccount, may still be needed by a later one.
		if run.Done >= len(hooks) || i < run.Done && hook.Runs() {
			run.Ran(hook, started, true)
			continue
		}
		report.Status(ctx, "%s: %s", stage, hook.Key())
		err := a.runHook(ctx, stage, hook, attempt)
		run.Ran(hook, started, err == nil)
		if err != nil {
			// After a timeout the hook is still running, and the next try waits for it.
			if ctx.Err() == nil && !errors.Is(err, ready.ErrTimeout) {
				err = errors.Join(err, a.removeHooks(ctx, stage, slices.Concat(withPolicy(hooks[:i], onSuccess), withPolicy(hooks[i:i+1], onFailure))))
			}
			return fmt.Errorf("%s hook: %w", run.Event, err)
		}
		if i >= run.Done && (hook.Runs() || i == len(hooks)-1) {
			if err := run.Advance(i + 1); err != nil {
				return err
			}
		}
	}
	return a.removeHooks(ctx, stage, withPolicy(hooks, onSuccess))
}

func withPolicy(hooks []object.Hook, policy string) []object.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook object.Hook) bool { return !slices.Contains(hook.DeletePolicies, policy) })
}

func (a *Applier) runHook(ctx context.Context, stage string, hook object.Hook, attempt string) error {
	if err := a.createHook(ctx, stage, hook, attempt); err != nil {
		return err
	}
	if !hook.Runs() {
		return a.established(ctx, []object.Object{hook.Object})
	}
	version := hook.GroupVersionKind().Version
	err := a.wait(stage, "finished").For(ctx, []ready.Target{{Key: hook.Key(), Version: version, Check: ready.Finished, DoneIfAbsent: true}})
	if err == nil && slices.Contains(hook.LogPolicies, onSuccess) {
		if live, _ := a.Cluster.Get(ctx, hook.Key(), version); live != nil { // Logs are a courtesy.
			report.Info(ctx, "%s finished%s", hook.Key(), ready.Logs(ctx, a.Cluster, live))
		}
	}
	return err
}

// createHook creates a hook's object, unless an earlier try of this attempt left one that may yet succeed.
func (a *Applier) createHook(ctx context.Context, stage string, hook object.Hook, attempt string) error {
	o, version := hook.Annotated(map[string]string{attemptAnnotation: attempt}), hook.GroupVersionKind().Version
	live, err := a.Cluster.Head(ctx, hook.Key(), version)
	if err != nil {
		return fmt.Errorf("reading %s: %w", hook.Key(), err)
	}
	created := false
	return a.persist(ctx, "creating", o, &live, func() error {
		if live != nil && hook.Kind() != object.CRD {
			// Once we have sent it, a failure is this try's own, and not one to replace.
			if live.Annotations[attemptAnnotation] == attempt && (created || !a.hasFailed(ctx, hook)) {
				return nil
			}
			if err := a.mayReplace(hook, live); err != nil {
				return err
			}
			if err := a.deleteAndWait(ctx, stage, []doomed{{hook.Object, live}}); err != nil {
				return err
			}
			live = nil
		}
		created = true
		_, err := a.write(ctx, o, object.Object{}, live)
		return err
	})
}

func (a *Applier) hasFailed(ctx context.Context, hook object.Hook) bool {
	if !hook.Runs() {
		return false
	}
	live, _ := a.Cluster.Get(ctx, hook.Key(), hook.GroupVersionKind().Version) // If it can't be read, the wait says so.
	return live != nil && ready.Finished(live).Failed
}

func (a *Applier) mayReplace(hook object.Hook, live *Head) error {
	if owner, owned := object.OwnerOf(live); owned && owner != a.Release {
		return fmt.Errorf("it belongs to release %s", owner)
	}
	if hookOf(a.Release, live) || len(hook.DeletePolicies) == 0 || slices.Contains(hook.DeletePolicies, beforeCreation) {
		return nil
	}
	return fmt.Errorf("it already exists, and its delete policy lacks %s: delete it", beforeCreation)
}

func hookOf(release object.Release, live metav1.Object) bool {
	return strings.HasPrefix(live.GetAnnotations()[attemptAnnotation], release.String()+" ")
}

// removeHooks deletes the objects that we created for hooks. As in Helm, a CRD is never among them.
func (a *Applier) removeHooks(ctx context.Context, stage string, hooks []object.Hook) error {
	objects := slices.DeleteFunc(object.HookObjects(hooks), func(o object.Object) bool { return o.Kind() == object.CRD })
	heads, err := a.Cluster.SurveyHeads(ctx, objects)
	if err != nil {
		return err
	}
	var ours []doomed
	for _, o := range objects {
		if live := heads.Live[o.Key()]; live != nil && hookOf(a.Release, live) {
			ours = append(ours, doomed{o, live})
		}
	}
	return a.deleteAndWait(ctx, stage, ours)
}
