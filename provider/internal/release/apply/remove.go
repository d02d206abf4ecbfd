package apply

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// The garbage collector gets this long to remove what belonged to what we have just deleted.
const collectionTime = 5 * time.Second

// remover carries out the steps for objects that leave the release.
type remover struct {
	client
	heirs Heirs
}

// remove goes stage by stage. It stops at a stage that doesn't clear, since what holds that up may need the later ones.
func (r remover) remove(ctx context.Context, steps []plan.Step) error {
	index := byKey(steps)
	for _, stage := range order.Removal(plan.Objects(steps)) {
		name := "removing " + stage.Name
		log.Status(ctx, "%s", name)
		var due []plan.Step
		for _, key := range object.Keys(stage.Objects) {
			due = append(due, index[key])
		}
		if err := r.removeStage(ctx, name, due, plan.Where(steps, isWebhookConfiguration)); err != nil {
			return err
		}
	}
	return nil
}

// removeStage gives the release's own webhooks, if it has any, half the timeout to answer, and then takes them away.
func (r remover) removeStage(ctx context.Context, stage string, steps, webhooks []plan.Step) error {
	first := r
	if len(webhooks) > 0 {
		first.waits.Timeout /= 2
	}
	deleted, err := first.deleteAll(ctx, steps)
	if blocked := len(webhooks) > 0 && kube.WebhookDown(err); blocked && ctx.Err() == nil {
		log.Warn(ctx, "removing the chart's webhook configurations early, since a webhook is not answering")
		if _, err = r.deleteAll(ctx, webhooks); err == nil {
			deleted, err = r.deleteAll(ctx, steps)
		}
	}
	if err != nil {
		return err
	}
	if err := awaitGone(ctx, r.client, stage, deleted); err != nil {
		return err
	}
	// What an earlier try deleted may have left pods.
	return awaitDependents(ctx, r.client, stage, steps, nil)
}

// deleteAll plans steps again by how their objects are now, carries them out, and returns those that deleted.
func (r remover) deleteAll(ctx context.Context, steps []plan.Step) ([]plan.Step, error) {
	now, err := live.Heads(ctx, r.cluster, plan.Objects(steps))
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if seen := now[step.Key()]; seen.Unread != nil && needsReading(step, seen) {
			return nil, fmt.Errorf("reading %s: %w", step.Key(), seen.Unread)
		}
	}
	owners := plan.Where(steps, func(step plan.Step) bool { return mayOwnNewData(step, now[step.Key()]) })
	live.AddDependents(ctx, r.cluster, now, plan.Objects(owners), live.Storage)
	if err := r.notePods(ctx, present(steps, now)); err != nil {
		return nil, err
	}
	done := make([]plan.Step, len(steps))
	err = kube.Each(ctx, steps, func(i int, step plan.Step) (err error) {
		if done[i], err = r.deleteOne(ctx, step, now[step.Key()]); err != nil {
			return fmt.Errorf("deleting %s: %w", step.Key(), err)
		}
		return nil
	})
	return plan.With(done, plan.Delete), err
}

// present returns the deletions among steps as they are for the objects that the cluster has now.
func present(steps []plan.Step, now live.Objects) (deletions []plan.Step) {
	for _, step := range steps {
		if seen := now[step.Key()]; seen.Object != nil {
			seen.Contents = step.Live.Contents
			deletions = append(deletions, step.Replan(seen))
		}
	}
	return plan.With(deletions, plan.Delete)
}

// needsReading reports a deletion that can't be done without, though its object can't be read.
func needsReading(step plan.Step, unread plan.Live) bool {
	return step.Action == plan.Delete && step.Replan(unread).Action != plan.Keep
}

// mayOwnNewData reports an object that is kept if it has come to own data since the plan was made.
// What a hook has just made is its own to delete.
func mayOwnNewData(step plan.Step, now plan.Live) bool {
	return now.Object != nil && step.NeedsConsent() && !plan.IsHook(now.Object)
}

// deleteOne returns the step as it was carried out.
func (r remover) deleteOne(ctx context.Context, planned plan.Step, now plan.Live) (step plan.Step, err error) {
	if now.Unread != nil {
		if planned.Action == plan.Delete {
			planned = planned.Replan(now)
		}
		logKept(ctx, planned)
		return plan.Step{}, nil
	}
	tries := 0
	err = r.retry(ctx, planned.Key(), func(again bool) (err error) {
		if again {
			fresh, err := r.read(ctx, planned.Object, false)
			if err != nil {
				return err
			}
			now.Object = fresh.Object
		}
		if step, err = r.replan(ctx, planned, now); err != nil {
			return err
		}
		if step.Action != plan.Delete {
			logKept(ctx, step)
			return r.annotate(ctx, step)
		}
		tries++
		err = deleteOnce(ctx, r.client, step, isExact(tries))
		if step.Optional && apierrors.IsForbidden(err) {
			step.Action = plan.None
			return nil
		}
		return err
	})
	return step, err
}

func (r remover) replan(ctx context.Context, planned plan.Step, now plan.Live) (step plan.Step, err error) {
	step = planned.Replan(now)
	// What a CRD or a Namespace holds matters only if nothing else keeps it.
	if step.Action == plan.Delete {
		if now, err = r.withContents(ctx, planned, now); err != nil {
			return step, err
		}
		step = planned.Replan(now)
	}
	if !step.LosesData() {
		return step, nil
	}
	if heir, wanted := r.heirs.Heir(step.Key()); wanted {
		return step.LeftTo(heir), nil
	}
	return step, nil
}

// withContents adds what a CRD or a Namespace holds, once the garbage collector has had its time.
func (r remover) withContents(ctx context.Context, step plan.Step, now plan.Live) (plan.Live, error) {
	deadline := time.Now().Add(collectionTime)
	for {
		found := live.Objects{step.Key(): now}
		if err := live.AddContents(ctx, r.cluster, found, []object.Object{step.Object}); err != nil {
			return now, err
		}
		if !isBeingCollected(step, found[step.Key()].Contents) || time.Now().After(deadline) {
			return found[step.Key()], nil
		}
		if err := kube.Sleep(ctx, 200*time.Millisecond); err != nil {
			return now, err
		}
	}
}

// isBeingCollected reports a CRD or a Namespace that the garbage collector may be about to empty.
func isBeingCollected(step plan.Step, contents []plan.Content) bool {
	if step.Kind() == object.Namespace {
		return slices.ContainsFunc(contents, func(content plan.Content) bool { return plan.IsData(content) && !live.IsIndependent(content) })
	}
	return len(contents) > 0 && !slices.ContainsFunc(contents, live.IsIndependent)
}
