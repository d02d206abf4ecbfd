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
	t := &Trail{last: stored, changed: make(chan struct{})}
	if object.HasEnded(stored.Object) {
		return t
	}
	ctx, stop := context.WithCancel(ctx)
	watched := kube.Watched{API: api, Namespace: stored.GetNamespace(), Names: []string{stored.GetName()}, Since: stored.GetResourceVersion()}
	seen := func(_ string, live *unstructured.Unstructured) {
		if t.note(live, nil) {
			stop()
		}
	}
	go func() {
		defer stop()
		cluster.Follow(ctx, watched, seen, func(err error) { t.note(nil, err) })
	}()
	return t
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

// judge reports a verdict now, and another after each change, until ctx ends.
func (t *Trail) judge(ctx context.Context, check Check, verdict func(Status, *unstructured.Unstructured)) {
	for {
		t.mu.Lock()
		last := t.last
		gone := t.gone
		fault := t.fault
		changed := t.changed
		t.mu.Unlock()
		switch status := check(last); {
		case status.Done || status.Failed:
			verdict(status, last)
		case gone:
			verdict(failed("it was deleted before its outcome was seen"), nil)
		case fault != nil:
			verdict(unreadable(fault), nil)
		default:
			verdict(status, last)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
