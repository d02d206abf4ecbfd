package ready

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Trail follows a Job or a Pod from the very version at which it was written. So its outcome is seen even if it is
// deleted at once, and its deletion is never taken for an outcome.
type Trail struct {
	cluster *kube.Client
	api     kube.API
	// recorder is nil unless a failure may take the Job's pods with it.
	recorder *recorder
	stop     func()

	mu   sync.Mutex
	last *unstructured.Unstructured
	// gone says that last is all that will ever be known of it.
	gone  bool
	fault error
	// changed is closed, and replaced, with each change.
	changed chan struct{}
}

// Follow starts a trail, which lasts as long as ctx.
func Follow(ctx context.Context, cluster *kube.Client, api kube.API, stored *unstructured.Unstructured) *Trail {
	t := &Trail{cluster: cluster, api: api, last: stored, changed: make(chan struct{})}
	ctx, t.stop = context.WithCancel(ctx)
	if object.HasEnded(stored.Object) {
		t.stop()
		return t
	}
	if mayLosePods(stored) {
		t.recorder = record(ctx, cluster, stored)
	}
	go t.follower().Run(ctx)
	return t
}

// follower goes on from what was last seen.
func (t *Trail) follower() *kube.Follower {
	last := t.latest()
	watched := kube.Watched{API: t.api, Namespace: last.GetNamespace(), Names: []string{last.GetName()}, From: last}
	seen := func(_ string, live *unstructured.Unstructured) {
		if t.note(live, nil) {
			t.stop()
		}
	}
	return t.cluster.Follower(watched, seen, func(err error) { t.note(nil, err) })
}

// read brings the trail up to date without waiting for its watch.
func (t *Trail) read(ctx context.Context) {
	t.follower().Read(ctx)
}

// note takes the object as it was seen, or a fault, and reports whether the trail ends there.
func (t *Trail) note(live *unstructured.Unstructured, fault error) (ends bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended() {
		return true
	}
	t.fault = fault
	switch {
	case fault != nil:
	case live == nil || live.GetUID() != t.last.GetUID():
		t.gone = true
	case live.GetDeletionTimestamp() == nil:
		t.last = live
	case object.KeyOf(live).GroupKind == object.Job && object.HasEnded(live.Object):
		t.last = live
	default:
		// A pod that is told to stop may exit with 0, and has still not done its work.
		t.gone = true
	}
	t.announce()
	return t.ended()
}

func (t *Trail) ended() bool { return t.gone || object.HasEnded(t.last.Object) }

func (t *Trail) announce() {
	close(t.changed)
	t.changed = make(chan struct{})
}

func (t *Trail) latest() *unstructured.Unstructured {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last
}

// judge returns the verdict for now, and a channel that is closed once there may be another.
func (t *Trail) judge(check Check) (observation, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := observation{status: check(t.last), live: t.last}
	switch {
	case seen.status.Done || seen.status.Failed:
	case t.gone:
		seen.status = failed("it was deleted before its outcome was seen")
	case t.fault != nil:
		seen = observation{status: unreadable(t.fault)}
	}
	seen.recorder = t.recorder
	return seen, t.changed
}
