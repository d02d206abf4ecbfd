package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Progress keeps count of how far an operation has got, so that another try can go on from there.
type Progress interface {
	// HookRan is told each hook's outcome.
	HookRan(run plan.HookRun, hook object.Hook, started time.Time, succeeded bool)
	// HooksFinished stores how many of an event's hooks have finished.
	HooksFinished(ctx context.Context, event string, count int) error
	// Removing stores that an uninstall is about to delete objects.
	Removing(ctx context.Context) error
}

// runHooks runs an event's hooks in turn, as Helm does.
func (a *Applier) runHooks(ctx context.Context, run plan.HookRun) error {
	if run.Skipped != "" {
		log.Warn(ctx, "not running the %s hooks, since %s", run.Event, run.Skipped)
	}
	stage := run.Event + " hooks"
	ahead := live.Objects{}
	for i, step := range run.Steps {
		started := time.Now()
		if step.Skipped != "" {
			log.Warn(ctx, "not running the %s hook %s, since %s", run.Event, step.Hook.Key(), step.Skipped)
			continue
		}
		if step.Finished {
			if step.Hook.Runs() {
				log.Info(ctx, "the %s hook %s finished on an earlier try", run.Event, step.Hook.Key())
			}
			a.Progress.HookRan(run, step.Hook, started, true)
			continue
		}
		log.Status(ctx, "%s: %s", stage, step.Hook.Key())
		if len(ahead) == 0 {
			ahead = a.readAhead(ctx, run.Steps[i:])
		}
		err := a.runHook(ctx, stage, step, ahead)
		a.Progress.HookRan(run, step.Hook, started, err == nil)
		if err != nil {
			// After a timeout the hook is still running, and the next try waits for it.
			if ctx.Err() == nil && !errors.Is(err, ready.ErrTimeout) {
				due := slices.Concat(cleanups(run.Steps[:i], object.OnSuccess), cleanups(run.Steps[i:i+1], object.OnFailure))
				err = errors.Join(err, a.removeStage(ctx, stage, due, nil))
			}
			return fmt.Errorf("%s hook: %w", run.Event, err)
		}
		if step.Hook.Runs() || i == len(run.Steps)-1 {
			if err := a.Progress.HooksFinished(ctx, run.Event, i+1); err != nil {
				return err
			}
		}
	}
	return a.removeStage(ctx, stage, cleanups(run.Steps, object.OnSuccess), nil)
}

// withHookStillToRun adds to a timeout that a post hook has not had its turn, since what is awaited may depend on it.
func withHookStillToRun(err error, post plan.HookRun) error {
	if len(post.Steps) == 0 || !errors.Is(err, ready.ErrTimeout) {
		return err
	}
	hooks := make([]object.Key, len(post.Steps))
	for i, step := range post.Steps {
		hooks[i] = step.Hook.Key()
	}
	return fmt.Errorf("%w\nThe %s hooks run only after this wait: %s. If what is awaited needs one of them, exempt it with `readiness`, or set skipAwait",
		err, post.Event, log.Some(hooks, 3))
}

func cleanups(hooks []plan.HookStep, policy string) []plan.Step {
	var steps []plan.Step
	for _, step := range hooks {
		if step.Hook.Deletes(policy) {
			steps = append(steps, step.Cleanup)
		}
	}
	return steps
}

// readAhead reads at once the hooks up to the next that runs or is of a custom kind, and so may change what the rest would find.
// One that it leaves out is read at its turn.
func (a *Applier) readAhead(ctx context.Context, steps []plan.HookStep) live.Objects {
	var hooks []object.Object
	for _, step := range steps {
		if step.Skipped != "" || step.Finished {
			continue
		}
		if !object.BuiltIn(step.Hook.Kind().Group) || step.Hook.Kind() == object.CRD {
			break
		}
		if hooks = append(hooks, step.Hook.Object); step.Hook.Runs() {
			break
		}
	}
	var mu sync.Mutex
	found := live.Objects{}
	_ = kube.Each(ctx, hooks, func(_ int, hook object.Object) error {
		now, err := a.read(ctx, hook, true)
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			found[hook.Key()] = now
		}
		return err
	})
	return found
}

// runHook uses up the hook's entry in ahead, if it has one.
func (a *Applier) runHook(ctx context.Context, stage string, step plan.HookStep, ahead live.Objects) (err error) {
	hook := step.Hook
	if err := a.served(ctx, []object.Object{hook.Object}); err != nil {
		return err
	}
	whole := hook.Kind() != object.CRD
	now, isRead := ahead[hook.Key()]
	if delete(ahead, hook.Key()); !isRead {
		if now, err = a.read(ctx, hook.Object, whole); err != nil {
			return fmt.Errorf("reading %s: %w", hook.Key(), err)
		}
	}
	done, err := a.put(ctx, putting{doing: "creating", step: step.Start, live: now, whole: whole})
	if err != nil {
		return err
	}
	tell(ctx, done.step)
	if !hook.Runs() {
		return a.established(ctx, []object.Object{hook.Object})
	}
	trail, err := a.follow(ctx, done.stored)
	if err != nil {
		return err
	}
	err = a.wait(stage, "finished").For(ctx, []ready.Target{{Key: hook.Key(), Check: ready.Finished, Trail: trail}})
	// It may have changed a CRD.
	a.Writer.CRDChanged.Store(time.Now().UnixNano())
	if err == nil && slices.Contains(hook.LogPolicies, object.OnSuccess) {
		log.Info(ctx, "%s finished%s", hook.Key(), ready.Logs(ctx, a.Cluster, done.stored))
	}
	return err
}
