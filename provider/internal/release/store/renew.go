package store

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
)

// keep renews the lease until ctx ends, or returns why it is no longer ours.
// A renewal may hang in a webhook, perhaps the chart's own while it starts, so the lease is read meanwhile.
func (l *lock) keep(ctx context.Context) error {
	var writing errgroup.Group
	writing.SetLimit(1)
	defer func() { _ = writing.Wait() }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failingSince time.Time
	for l.awaitRenewal(ctx) == nil {
		started := time.Now()
		switch lease, final, err := l.confirm(ctx); {
		case err == nil:
			failingSince = time.Time{}
			l.tenure.extend(started.Add(handover))
			// One that fails is due again at the next look.
			writing.TryGo(func() error { return l.write(ctx, lease) })
		case final:
			return err
		case failingSince.IsZero():
			failingSince = time.Now()
		case time.Since(failingSince) > outageTimeout:
			return err
		}
	}
	return nil
}

// awaitRenewal returns once the last renewal that succeeded is old enough, and so after lookEvery while one is overdue.
func (l *lock) awaitRenewal(ctx context.Context) error {
	if err := kube.Sleep(ctx, lookEvery); err != nil {
		return err
	}
	left, _ := l.tenure.left() // It ends only once the renewals have.
	return kube.Sleep(ctx, left-(holdWithoutRenewal-renewEvery))
}

// confirm reads the lease, and fails unless it is ours. A final failure is one that another try won't change.
func (l *lock) confirm(ctx context.Context) (lease *coordinationv1.Lease, final bool, err error) {
	ctx, cancel := kube.WithTimeout(ctx, leaseRequestTimeout)
	defer cancel()
	switch lease, err = l.leases.Get(ctx, l.name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		return nil, true, fmt.Errorf("the Lease %s was deleted", l.name)
	case err == nil && holderOf(lease) != l.holder:
		return nil, true, fmt.Errorf("the Lease %s is now held by %s", l.name, holderOf(lease))
	}
	return lease, false, err
}
