package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// For about this long after a CRD changes, an API server may still judge instances by the old one.
const schemaLag = 2 * time.Second

// A write or a deletion that loses a race with another writer is tried again this often.
const races = 8

// putting is a step that puts an object in place.
type putting struct {
	doing string
	step  plan.Step
	// live is the latest sight of the object.
	live plan.Live
	// whole says that the step is decided by more than the object's metadata.
	whole bool
	// frozen, if set, is the object that the server has refused to update.
	frozen types.UID
}

type outcome struct {
	step plan.Step
	// stored is the object as it now is. It is nil if it was left alone and only its metadata was read.
	stored *unstructured.Unstructured
}

// put carries out a step, and gets past what time will cure: an earlier object of the name that is still terminating,
// a webhook that is not answering, a kind that is only now being served, or a race with another writer.
func (a *Applier) put(ctx context.Context, p putting) (done outcome, err error) {
	key, created, tries := p.step.Key(), false, 0
	err = a.retry(ctx, key, func(again bool) (err error) {
		if again {
			if p.live, err = a.read(ctx, p.step.Object, p.whole); err != nil {
				return err
			}
		}
		if done, err = a.replan(ctx, p); err != nil {
			return err
		}
		switch done.step.Action {
		case plan.Refuse:
			return errors.New(done.step.Reason)
		case plan.None, plan.Keep:
			return a.annotate(ctx, done.step)
		case plan.Recreate:
			if created && (object.Hook{Object: p.step.Object}).Runs() {
				// Our own request arrived after all, so that Job's failure is this try's, and not one to replace.
				return nil
			}
			// The object of a manifest may have a status that never stands still.
			if err := a.makeWay(ctx, p.doing, done.step, !done.step.Immutable || !again); err != nil {
				return err
			}
		case plan.Update:
			if created && done.step.IsWritten() {
				return nil
			}
		}
		created = created || done.step.Action != plan.Update
		// An object whose status never stands still must be written some time.
		tries++
		done.stored, err = a.write(ctx, done.step, tries < races/2)
		return err
	})
	if err != nil {
		return done, fmt.Errorf("%s %s (%s): %w", p.doing, key, p.step.Source, err)
	}
	a.noteDropped(done)
	return done, nil
}

// replan decides a step by the object as it is now, once any earlier one of its name has gone.
func (a *Applier) replan(ctx context.Context, p putting) (_ outcome, err error) {
	if old := p.live.Object; old != nil && old.GetDeletionTimestamp() != nil {
		if err := a.wait(p.doing, "gone").For(ctx, []ready.Target{ready.Gone(p.step.Key(), versionOf(p.step), string(old.GetUID()))}); err != nil {
			return outcome{}, err
		}
		p.live = plan.Live{}
	}
	if planned := p.step.Live.Whole(); isCurrent(planned, p.live, p.step.GetAPIVersion()) {
		p.live.Object = planned
	}
	p.live.Frozen = p.frozen != "" && p.live.Object != nil && p.live.Object.GetUID() == p.frozen
	step := p.step.Replan(p.live)
	if step.Action != plan.Update || p.live.Whole() != nil {
		return outcome{step: step, stored: p.live.Whole()}, nil
	}
	if p.live, err = a.read(ctx, p.step.Object, true); err != nil {
		return outcome{}, err
	}
	return a.replan(ctx, p)
}

// isCurrent reports whether an object that was read whole is the very one that a later sight shows.
func isCurrent(whole *unstructured.Unstructured, now plan.Live, apiVersion string) bool {
	return whole != nil && now.Object != nil && whole.GetResourceVersion() == now.Object.GetResourceVersion() && whole.GetAPIVersion() == apiVersion
}

func versionOf(step plan.Step) string { return step.GroupVersionKind().Version }

// read returns what the cluster holds under an object's name.
func (a *Applier) read(ctx context.Context, o object.Object, whole bool) (plan.Live, error) {
	version := o.GroupVersionKind().Version
	if whole {
		found, err := a.Cluster.Get(ctx, o.Key(), version)
		if found == nil {
			return plan.Live{}, err
		}
		return plan.Live{Object: found}, nil
	}
	head, err := a.Cluster.Head(ctx, o.Key(), version)
	if head == nil {
		return plan.Live{}, err
	}
	return plan.Live{Object: head}, nil
}

func (a *Applier) retry(ctx context.Context, key object.Key, do func(again bool) error) error {
	deadline := time.Now().Add(a.Waits.Timeout)
	lost := 0
	for again, delay := false, 25*time.Millisecond; ; again, delay = true, min(2*delay, time.Second) {
		err := do(again)
		switch {
		case kube.WebhookDown(err) && time.Now().Before(deadline):
			log.Status(ctx, "waiting for a webhook to answer about %s", key)
		case (apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)) && lost < races:
			lost++
		case a.schemaMayLag(key, err):
		default:
			return err
		}
		if stopped := kube.Sleep(ctx, delay); stopped != nil {
			return fmt.Errorf("%w, after: %w", stopped, err)
		}
	}
}

func (a *Applier) schemaMayLag(key object.Key, err error) bool {
	return (apierrors.IsInvalid(err) || apierrors.IsNotFound(err)) &&
		!object.BuiltIn(key.Group) && time.Since(time.Unix(0, a.Writer.CRDChanged.Load())) < schemaLag
}

// tell says why a step leaves its object as it is.
func tell(ctx context.Context, step plan.Step) {
	say := log.Info
	if step.Warn {
		say = log.Warn
	}
	if step.Action == plan.Keep {
		say(ctx, "keeping %s, since %s", step.Key(), step.Reason)
	}
}
