package apply

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// waiter waits for what has been written: to be ready, to finish, or to be served.
type waiter struct {
	client
	jobs *trails
	crds *newCRDs
}

// trails holds the Jobs and Pods that have been followed since they were written.
type trails struct {
	mu    sync.Mutex
	byKey map[object.Key]*ready.Trail
}

func (t *trails) of(key object.Key) *ready.Trail {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byKey[key]
}

func (t *trails) add(key object.Key, trail *ready.Trail) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKey == nil {
		t.byKey = map[object.Key]*ready.Trail{}
	}
	t.byKey[key] = trail
}

// follow starts the trail of a Job or a Pod.
func (w waiter) follow(ctx context.Context, stored *unstructured.Unstructured) (*ready.Trail, error) {
	api, err := w.cluster.API(ctx, stored.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	trail := ready.Follow(ctx, w.cluster, api, stored)
	w.jobs.add(object.KeyOf(stored), trail)
	return trail, nil
}

func (w waiter) awaitReady(ctx context.Context, objects []object.Object) error {
	if w.waits.SkipAwait {
		return nil
	}
	ctx, stopTrails := context.WithCancel(ctx)
	defer stopTrails()
	var targets []ready.Target
	for _, o := range objects {
		target := ready.Target{Key: o.Key(), Version: versionOf(o), Check: w.waits.For(ctx, w.cluster, o.Key()), Trail: w.jobs.of(o.Key())}
		if target.Check == nil {
			continue
		}
		if o.Kind() == object.Job && target.Trail == nil {
			// Only a repair waits for a Job that it didn't write. If that is gone, the deployed revision saw it through.
			job, err := w.cluster.Get(ctx, o.Key(), target.Version)
			if err != nil {
				return err
			}
			if job == nil {
				continue
			}
			if target.Trail, err = w.follow(ctx, job); err != nil {
				return err
			}
		}
		targets = append(targets, target)
	}
	if err := w.wait("checking readiness", "ready").For(ctx, targets); err != nil {
		return err
	}
	return w.awaitServed(ctx, w.crds.pending)
}

// awaitNeeds waits for the objects that depends-on annotations name. One from outside the release has half the timeout
// to appear, and is then done without, as Helm does from the start.
func (w waiter) awaitNeeds(ctx context.Context, stage order.Stage, manifest map[object.Key]plan.Step) error {
	if w.waits.SkipAwait {
		return nil
	}
	wait := w.wait("before "+stage.Name, "ready")
	outside := slices.DeleteFunc(slices.Clone(stage.Needs), func(key object.Key) bool { return manifest[key].Unstructured != nil })
	absent, err := wait.Halved().Appear(ctx, outside)
	if err != nil {
		return err
	}
	var needs []ready.Target
	for _, key := range stage.Needs {
		if why, missing := absent[key]; missing {
			log.Warn(ctx, "going on without %s, which a %s annotation names, since %s", key, order.DependsOn, why)
		} else {
			needs = append(needs, ready.Target{Key: key, Check: w.waits.ForNeeded(ctx, w.cluster, key), Trail: w.jobs.of(key)})
		}
	}
	return wait.For(ctx, needs)
}
