package apply

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// deleteOnce deletes the very object that a step was decided by. If exact, it fails with a conflict on any change to that,
// such as another release's taking it over.
func deleteOnce(ctx context.Context, c client, step plan.Step, exact bool) error {
	if err := detach(ctx, c, step.Detaches); err != nil || step.Live.Object.GetDeletionTimestamp() != nil {
		return err
	}
	return c.delete(ctx, step.Object, deleteOptions(step, exact))
}

func deleteOptions(step plan.Step, exact bool) metav1.DeleteOptions {
	seen := step.Live.Object
	options := metav1.DeleteOptions{PropagationPolicy: new(step.Propagation()), Preconditions: metav1.NewUIDPreconditions(string(seen.GetUID()))}
	if exact {
		options.Preconditions.ResourceVersion = new(seen.GetResourceVersion())
	}
	return options
}

func (c client) goneTarget(step plan.Step) ready.Target {
	return ready.Gone(step.Key(), versionOf(step.Object), string(step.Live.Object.GetUID()), c.cluster.Now)
}

// awaitGone returns once deleted objects are gone, and their pods too. Most go at once, so only the rest are watched.
func awaitGone(ctx context.Context, c client, stage string, deleted []plan.Step) error {
	now, err := live.Heads(ctx, c.cluster, plan.Objects(deleted))
	if err != nil {
		return err
	}
	var targets, lingering []ready.Target
	var draining []plan.Step
	for _, step := range deleted {
		target := c.goneTarget(step)
		switch seen, remains := now[step.Key()]; {
		case !remains:
		case len(step.HeldBy) > 0:
			log.Warn(ctx, "%s is marked for deletion, and goes once %s, which used it, is deleted", step.Key(), log.Some(step.HeldBy, 3))
		case step.MayLinger, isHeldByLingeringPod(ctx, c, step):
			lingering = append(lingering, target)
		case seen.Object != nil && plan.AwaitsDependents(seen.Object):
			draining = append(draining, step)
		default:
			targets = append(targets, target)
		}
	}
	if err := c.wait(stage, "gone").For(ctx, targets); err != nil {
		return err
	}
	if err := awaitDependents(ctx, c, stage, deleted, draining); err != nil {
		return err
	}
	if err = c.wait(stage, "gone").For(ctx, lingering); timedOut(ctx, err) {
		warnOfLingering(ctx, err)
		return nil
	}
	return err
}

// isHeldByLingeringPod reports a Namespace that can't go before a pod which is allowed to linger.
func isHeldByLingeringPod(ctx context.Context, c client, step plan.Step) bool {
	return step.Kind() == object.Namespace && step.PodsMayLinger && live.HasTerminatingPod(ctx, c.cluster, step.GetName())
}

// timedOut reports a wait that has run out of time, while the operation has not.
func timedOut(ctx context.Context, err error) bool {
	return errors.Is(err, ready.ErrTimeout) && ctx.Err() == nil
}

func warnOfLingering(ctx context.Context, timeout error) {
	log.Warn(ctx, "%v\nThe update goes on, and Kubernetes finishes the deletion once no pod holds it up", timeout)
}
