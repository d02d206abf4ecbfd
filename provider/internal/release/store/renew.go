package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// keep renews the lease until ctx ends, or returns why it is no longer ours.
// A renewal may hang in a webhook, perhaps the chart's own while it starts, so the lease is read meanwhile.
func (l *lock) keep(ctx context.Context) error {
	type renewal struct {
		started time.Time
		err     error
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	renewals := make(chan renewal, 1)
	renewing := false
	safeUntil := time.Now().Add(holdWithoutRenewal - handover)
	for pause := renewEvery; ; {
		select {
		case <-ctx.Done():
			return nil
		case done := <-renewals:
			renewing = false
			if done.err == nil {
				safeUntil = done.started.Add(holdWithoutRenewal)
				pause = renewEvery
			}
			continue
		case <-time.After(pause):
		}
		started := time.Now()
		lease, final, err := l.confirm(ctx, safeUntil)
		pause = lookEvery
		if final || err != nil && time.Now().Add(pause).After(safeUntil) {
			return err
		}
		if err != nil {
			continue
		}
		if confirmed := started.Add(handover); confirmed.After(safeUntil) {
			safeUntil = confirmed
		}
		if !renewing {
			renewing = true
			writing.Go(func() { renewals <- renewal{started, l.write(ctx, lease)} })
		}
	}
}

// confirm reads the lease, and fails unless it is ours. A final failure is one that another try won't change.
func (l *lock) confirm(ctx context.Context, deadline time.Time) (lease *coordinationv1.Lease, final bool, err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	switch lease, err = l.leases.Get(ctx, l.name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		return nil, true, fmt.Errorf("the Lease %s was deleted", l.name)
	case err == nil && holderOf(lease) != l.holder:
		return nil, true, fmt.Errorf("the Lease %s is now held by %s", l.name, holderOf(lease))
	}
	return lease, false, err
}
