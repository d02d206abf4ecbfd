package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
	// Leaving returns the notes on pods that may have outlived what was deleted, and SetLeaving replaces them.
	Leaving() plan.Leaving
	SetLeaving(ctx context.Context, leaving plan.Leaving) error
}

// hookRunner runs hooks as Helm does.
type hookRunner struct {
	putter   putter
	remover  remover
	waiter   waiter
	progress Progress
}

// run goes through an event's hooks in turn.
func (h hookRunner) run(ctx context.Context, run plan.HookRun) error {
	if run.Skipped != "" {
		log.Warn(ctx, "not running the %s hooks, since %s", run.Event, run.Skipped)
	}
	stage := run.Event + " hooks"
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
			h.progress.HookRan(run, step.Hook, started, true)
			continue
		}
		log.Status(ctx, "%s: %s", stage, step.Hook.Key())
		err := h.runOne(ctx, stage, step)
		h.progress.HookRan(run, step.Hook, started, err == nil)
		if err != nil {
			// After a timeout the hook is still running, and the next try waits for it.
			if ctx.Err() == nil && !errors.Is(err, ready.ErrTimeout) {
				// In stages, since the failed hook's pods may still be using what earlier hooks made.
				due := slices.Concat(cleanups(run.Steps[:i], object.OnSuccess), cleanups(run.Steps[i:i+1], object.OnFailure))
				err = errors.Join(err, h.remover.remove(ctx, due))
			}
			return fmt.Errorf("%s hook: %w", run.Event, err)
		}
		if step.Hook.Runs() || i == len(run.Steps)-1 {
			if err := h.progress.HooksFinished(ctx, run.Event, i+1); err != nil {
				return err
			}
		}
	}
	return h.remover.removeStage(ctx, stage, cleanups(run.Steps, object.OnSuccess), nil)
}

func (h hookRunner) runOne(ctx context.Context, stage string, step plan.HookStep) error {
	hook := step.Hook
	if err := h.waiter.awaitKinds(ctx, hook.Object); err != nil {
		return err
	}
	whole := hook.Kind() != object.CRD
	now, err := h.putter.read(ctx, hook.Object, whole)
	if err != nil {
		return fmt.Errorf("reading %s: %w", hook.Key(), err)
	}
	done, err := h.putter.put(ctx, putting{doing: "creating", step: step.Start, live: now, whole: whole})
	if err != nil {
		return err
	}
	logKept(ctx, done.step)
	if !hook.Runs() {
		return h.waiter.awaitEstablished(ctx, []object.Object{hook.Object})
	}
	return h.waiter.awaitFinished(ctx, stage, hook, done.stored)
}

func (w waiter) awaitFinished(ctx context.Context, stage string, hook object.Hook, stored *unstructured.Unstructured) error {
	trail, err := w.follow(ctx, stored)
	if err != nil {
		return err
	}
	err = w.wait(stage, "finished").For(ctx, []ready.Target{{Key: hook.Key(), Check: ready.Finished, Trail: trail}})
	// It may have changed a CRD.
	w.writer.CRDChanged.Store(time.Now().UnixNano())
	if err == nil && slices.Contains(hook.LogPolicies, object.OnSuccess) {
		log.Info(ctx, "%s finished%s", hook.Key(), ready.Logs(ctx, w.cluster, stored))
	}
	return err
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
			step.Cleanup.Succeeded = policy == object.OnSuccess
			steps = append(steps, step.Cleanup)
		}
	}
	return steps
}
