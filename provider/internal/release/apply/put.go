package apply

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
)

// putter puts single objects in place.
type putter struct {
	client
	result   *Result
	rollouts *rollouts
}

// putting is a step that puts an object in place.
type putting struct {
	// doing starts an error, as in "applying".
	doing string
	step  plan.Step
	// live is the object as it was last read.
	live plan.Live
	// whole says that the step is decided by more than the object's metadata.
	whole bool
	// immutable, if set, is the object that the server has refused to update.
	immutable types.UID
}

type outcome struct {
	step plan.Step
	// stored is the object as it now is. It is nil if it was left alone and only its metadata was read.
	stored *unstructured.Unstructured
}

// put carries out a step. Each try reads the object, and has the step planned again by that.
func (p putter) put(ctx context.Context, job putting) (done outcome, err error) {
	sentCreate := false
	tries := 0
	err = p.retry(ctx, job.step.Key(), func(again bool) (err error) {
		if again {
			if job.live, err = p.read(ctx, job.step.Object, job.whole); err != nil {
				return err
			}
		}
		if done, err = p.replan(ctx, job); err != nil {
			return err
		}
		switch action := done.step.Action; {
		case action == plan.Refuse:
			return errors.New(done.step.Reason)
		case action == plan.None, action == plan.Keep:
			return p.annotate(ctx, done.step)
		case sentCreate && findsOwnCreate(done.step):
			return nil
		case action == plan.Create:
			// An earlier try may have deleted an object of this name, whose pods still run.
			if err := awaitDependents(ctx, p.client, job.doing, []plan.Step{done.step}, nil); err != nil {
				return err
			}
		case action == plan.Recreate:
			// The object of a manifest may have a status that never stands still.
			if err := makeWay(ctx, p.client, job.doing, done.step, !done.step.Immutable || !again); err != nil {
				return err
			}
		}
		tries++
		if done.step.Action == plan.Update {
			done.stored, err = p.merge(ctx, done.step, isExact(tries))
			return err
		}
		sentCreate = true
		done.stored, err = p.create(ctx, done.step.Merged().Object)
		return err
	})
	if err != nil {
		return done, fmt.Errorf("%s %s (%s): %w", job.doing, job.step.Key(), job.step.Source, err)
	}
	p.result.noteStored(done)
	return done, nil
}

// findsOwnCreate reports, after a request to create that seemed to fail, a step whose live object is what that made.
// If it is a Job, its failure is this try's, and not one to replace.
func findsOwnCreate(step plan.Step) bool {
	if step.Action == plan.Recreate {
		return object.Hook{Object: step.Object}.Runs()
	}
	return step.Action == plan.Update && drift.Covers(step.Fresh().Object, step.Live.Whole().Object)
}

// replan decides a step by the object as it is now, once any earlier one of its name has gone.
func (p putter) replan(ctx context.Context, job putting) (_ outcome, err error) {
	now := job.live
	if old := now.Object; old != nil && old.GetDeletionTimestamp() != nil {
		deleted := []plan.Step{{Object: job.step.Object, Live: now}}
		if err := p.notePods(ctx, deleted); err != nil {
			return outcome{}, err
		}
		if err := awaitGone(ctx, p.client, job.doing, deleted); err != nil {
			return outcome{}, err
		}
		now = plan.Live{}
	}
	if isAsPlanned(job.step, now) {
		now.Object = job.step.Live.Whole()
	}
	now.Immutable = job.immutable != "" && now.Object != nil && now.Object.GetUID() == job.immutable
	step := job.step.Replan(now)
	if step.Action != plan.Update || now.Whole() != nil {
		return outcome{step: step, stored: now.Whole()}, nil
	}
	if job.live, err = p.read(ctx, job.step.Object, true); err != nil {
		return outcome{}, err
	}
	return p.replan(ctx, job)
}

// isAsPlanned reports that the whole object which a step was planned by is still the one in the cluster.
func isAsPlanned(step plan.Step, now plan.Live) bool {
	planned := step.Live.Whole()
	if planned == nil || now.Object == nil {
		return false
	}
	return planned.GetResourceVersion() == now.Object.GetResourceVersion() && planned.GetAPIVersion() == step.GetAPIVersion()
}

// restore makes objects again, in no order.
func (p putter) restore(ctx context.Context, steps []plan.Step) error {
	return kube.Each(ctx, plan.With(steps, plan.Create), func(_ int, step plan.Step) error {
		_, err := p.put(ctx, putting{doing: "restoring", step: step, live: step.Live})
		return err
	})
}

// logKept says why a step leaves its object as it is.
func logKept(ctx context.Context, step plan.Step) {
	say := log.Info
	if step.Warn {
		say = log.Warn
	}
	if step.Action == plan.Keep {
		say(ctx, "keeping %s, since %s", step.Key(), step.Reason)
	}
}
