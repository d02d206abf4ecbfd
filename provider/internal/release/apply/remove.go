package apply

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// The garbage collector gets this long to remove what belonged to what we have just deleted.
const collectionTime = 5 * time.Second

// Remove carries out the steps for objects that leave the release, stage by stage, and returns once they are gone.
// It stops at a stage that doesn't clear, since what holds that up may need the later ones.
func (a *Applier) Remove(ctx context.Context, steps []plan.Step) error {
	index, webhooks := byKey(steps), plan.Where(steps, isWebhookConfiguration)
	for _, stage := range order.Removal(plan.Objects(steps)) {
		name := "removing " + stage.Name
		log.Status(ctx, "%s", name)
		var due []plan.Step
		for _, key := range object.Keys(stage.Objects) {
			due = append(due, index[key])
		}
		if err := a.removeStage(ctx, name, due, webhooks); err != nil {
			return err
		}
	}
	return nil
}

// removeStage gives the release's own webhooks, if it has any, half the timeout to answer, and then takes them away.
func (a *Applier) removeStage(ctx context.Context, stage string, steps, webhooks []plan.Step) error {
	first := a
	if len(webhooks) > 0 {
		first = &Applier{Cluster: a.Cluster, Writer: a.Writer, Waits: a.Waits, Heirs: a.Heirs}
		first.Waits.Timeout /= 2
	}
	deleted, err := first.delete(ctx, steps)
	if len(webhooks) > 0 && kube.WebhookDown(err) && ctx.Err() == nil {
		log.Warn(ctx, "removing the chart's webhook configurations early, since a webhook is not answering")
		if _, err = a.delete(ctx, webhooks); err == nil {
			deleted, err = a.delete(ctx, steps)
		}
	}
	if err != nil {
		return err
	}
	return a.gone(ctx, stage, deleted)
}

// delete plans steps again by how their objects are now, carries them out, and returns those that deleted.
func (a *Applier) delete(ctx context.Context, steps []plan.Step) ([]plan.Step, error) {
	now, err := live.Heads(ctx, a.Cluster, plan.Objects(steps))
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if unread := now[step.Key()].Unread; unread != nil && step.Action == plan.Delete && step.Replan(now[step.Key()]).Action != plan.Keep {
			return nil, fmt.Errorf("reading %s: %w", step.Key(), unread)
		}
	}
	// An object may have come to own data since the plan was made. What a hook has just made is its own to delete.
	owners := plan.Where(steps, func(step plan.Step) bool {
		seen := now[step.Key()].Object
		return seen != nil && step.NeedsConsent() && !plan.IsHook(seen)
	})
	live.AddDependents(ctx, a.Cluster, now, plan.Objects(owners), live.Storage)
	done := make([]plan.Step, len(steps))
	err = kube.Each(ctx, steps, func(i int, step plan.Step) error {
		seen, tries := now[step.Key()], 0
		if seen.Unread != nil {
			if step.Action == plan.Delete {
				step = step.Replan(seen)
			}
			tell(ctx, step)
			return nil
		}
		err := a.retry(ctx, step.Key(), func(again bool) (err error) {
			if again {
				fresh, err := a.read(ctx, step.Object, false)
				if err != nil {
					return err
				}
				seen.Object = fresh.Object
			}
			if done[i], err = a.replanRemoval(ctx, step, seen); err != nil {
				return err
			}
			if done[i].Action != plan.Delete {
				tell(ctx, done[i])
				return a.annotate(ctx, done[i])
			}
			// An object whose status never stands still must go some time.
			tries++
			if err = a.deleteOnce(ctx, done[i], tries < races/2); done[i].Optional && apierrors.IsForbidden(err) {
				done[i].Action = plan.None
				return nil
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("deleting %s: %w", step.Key(), err)
		}
		return nil
	})
	return plan.With(done, plan.Delete), err
}

func (a *Applier) replanRemoval(ctx context.Context, step plan.Step, seen plan.Live) (plan.Step, error) {
	// What a CRD or a Namespace holds matters only if nothing else keeps it.
	again := step.Replan(seen)
	for deadline := time.Now().Add(collectionTime); again.Action == plan.Delete; {
		found := live.Objects{step.Key(): seen}
		if err := live.AddContents(ctx, a.Cluster, found, []object.Object{step.Object}); err != nil {
			return again, err
		}
		if !isBeingCollected(step, found[step.Key()].Contents) || time.Now().After(deadline) {
			again = step.Replan(found[step.Key()])
			break
		}
		if err := kube.Sleep(ctx, 200*time.Millisecond); err != nil {
			return again, err
		}
	}
	if again.LosesData() {
		if heir, wanted := a.Heirs.Heir(step.Key()); wanted {
			return again.Yielding(heir), nil
		}
	}
	return again, nil
}

// isBeingCollected reports a CRD or a Namespace that the garbage collector may be about to empty.
func isBeingCollected(step plan.Step, contents []plan.Content) bool {
	if step.Kind() == object.Namespace {
		return slices.ContainsFunc(contents, func(content plan.Content) bool { return plan.IsData(content) && !live.IsIndependent(content) })
	}
	return len(contents) > 0 && !slices.ContainsFunc(contents, live.IsIndependent)
}

// deleteOnce deletes the very object that a step was decided by. If exact, it fails with a conflict on any change to that,
// such as another release's taking it over.
func (a *Applier) deleteOnce(ctx context.Context, step plan.Step, exact bool) error {
	seen := step.Live.Object
	if err := a.detach(ctx, step.Detaches); err != nil || seen.GetDeletionTimestamp() != nil {
		return err
	}
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(seen.GetUID()))}
	if step.Orphans {
		options.PropagationPolicy = new(metav1.DeletePropagationOrphan)
	}
	if exact {
		options.Preconditions.ResourceVersion = new(seen.GetResourceVersion())
	}
	api, err := a.Cluster.API(ctx, step.GroupVersionKind())
	if err == nil {
		err = a.Writer.Heads(api, step.GetNamespace()).Delete(ctx, step.GetName(), options)
	}
	if apierrors.IsNotFound(err) || errors.Is(err, kube.ErrNotServed) {
		return nil
	}
	return err
}

// annotate sets the annotations of a step that otherwise leaves its object as it is.
func (a *Applier) annotate(ctx context.Context, step plan.Step) error {
	if len(step.Annotations) == 0 {
		return nil
	}
	api, err := a.Cluster.API(ctx, step.GroupVersionKind())
	if err != nil {
		return err
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": step.Annotations}}) // Strings always encode.
	_, err = a.Writer.Heads(api, step.GetNamespace()).Patch(ctx, step.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
	if apierrors.IsForbidden(err) {
		// Helm needs no such right, and the object itself is as it should be.
		log.Warn(ctx, "%s could not be annotated for the releases that come after this one: %v", step.Key(), err)
	} else if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("annotating %s: %w", step.Key(), err)
	}
	return nil
}

// gone confirms deletions. Most are complete at once, so only the rest are watched.
func (a *Applier) gone(ctx context.Context, stage string, deleted []plan.Step) error {
	now, err := live.Heads(ctx, a.Cluster, plan.Objects(deleted))
	if err != nil {
		return err
	}
	var targets, lingering []ready.Target
	for _, step := range deleted {
		target := ready.Gone(step.Key(), versionOf(step), string(step.Live.Object.GetUID()))
		switch _, remains := now[step.Key()]; {
		case !remains:
		case len(step.HeldBy) > 0:
			log.Warn(ctx, "%s is marked for deletion, and goes once %s, which used it, is deleted", step.Key(), log.Some(step.HeldBy, 3))
		case step.MayLinger:
			lingering = append(lingering, target)
		default:
			targets = append(targets, target)
		}
	}
	if err := a.wait(stage, "gone").For(ctx, targets); err != nil {
		return err
	}
	if err = a.wait(stage, "gone").For(ctx, lingering); errors.Is(err, ready.ErrTimeout) && ctx.Err() == nil {
		log.Warn(ctx, "%v\nKubernetes finishes the deletion once no pod uses it", err)
		return nil
	}
	return err
}
