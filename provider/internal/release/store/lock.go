package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

const (
	leaseDuration = 15 * time.Second
	renewEvery    = 3 * time.Second
	// A holder may write for this long after it last renewed, before anyone else may start.
	holdWithoutRenewal = 12 * time.Second
	// It may also write for this long after it has seen that the lease is still its own.
	// Whoever takes a lease over waits this long, so the two are never at work together.
	handover  = 3 * time.Second
	lookEvery = 500 * time.Millisecond
	// A request about the lease has this long to be answered, throttling and logins aside.
	leaseRequestTimeout = 5 * time.Second
	// A holder that can't read its lease gives up after this long, which is enough for an API server to restart.
	outageTimeout = 30 * time.Second
)

// ErrLockLost ends the context of an operation that no longer holds its release's lock.
var ErrLockLost = errors.New("the lock on the release was lost")

type lock struct {
	leases       coordination.LeaseInterface
	name, holder string
	// held is the lease as it was last written.
	held *coordinationv1.Lease
	// tenure is how long we may write for.
	tenure tenure
	// atWork reports whether the release's records say that an operation is under way.
	atWork func(context.Context) bool
}

// Lock takes the release's Lease, waiting up to patience for a live holder. who names the operation to others.
// The writes of the context that it returns pause while the lock can't be shown to be ours, and the context ends if the
// lock is lost. unlock may be called more than once.
func (s Store) Lock(ctx context.Context, who string, patience time.Duration) (locked context.Context, unlock func(), err error) {
	l := s.newLock(who)
	switch err := l.acquire(ctx, max(patience, leaseDuration+renewEvery)); {
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// Nothing can be created there, by us or by a rival.
		return ctx, func() {}, nil
	case apierrors.IsForbidden(err):
		log.Warn(ctx, "going on without a lock, since these credentials can't write Leases in namespace %s", s.Release.Namespace)
		return ctx, func() {}, nil
	case kube.WebhookDown(err):
		// The update may be the very one that mends the webhook.
		log.Warn(ctx, "going on without a lock, since a webhook that covers Leases is not answering")
		return ctx, func() {}, nil
	case apierrors.IsNotFound(err):
		return nil, nil, fmt.Errorf("namespace %s doesn't exist: create it first, or set createNamespace", s.Release.Namespace)
	case err != nil:
		return nil, nil, fmt.Errorf("locking release %s: %w", s.Release, err)
	}

	locked, unlock = l.hold(ctx)
	return locked, unlock, nil
}

func (s Store) newLock(who string) *lock {
	host, _ := os.Hostname()
	return &lock{
		leases: s.Writer.Leases.Leases(s.Release.Namespace), name: s.leaseName(),
		holder: fmt.Sprintf("%s on %s, process %d (%s)", who, host, os.Getpid(), rand.Text()[:6]),
		atWork: func(ctx context.Context) bool {
			history, err := s.History(ctx)
			return err != nil || history.Latest().Busy()
		},
	}
}

// hold keeps a lease that has just been taken, and guards the writes that are made under it.
func (l *lock) hold(ctx context.Context) (locked context.Context, unlock func()) {
	locked, lose := context.WithCancelCause(ctx)
	// An operation that is stopped still has to record that.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewal sync.WaitGroup
	renewal.Go(func() {
		err := l.keep(renewing)
		if renewing.Err() != nil {
			l.tenure.end(nil)
			l.release(ctx)
			return
		}
		err = fmt.Errorf("%w: %w", ErrLockLost, err)
		l.tenure.end(err)
		lose(err)
	})
	return kube.WithGuard(locked, l.tenure.left), func() {
		stop()
		renewal.Wait()
	}
}

// ClearLock removes a Lease that a killed operation left behind after the release itself had gone.
func (s Store) ClearLock(ctx context.Context, who string) error {
	if _, err := s.Writer.Leases.Leases(s.Release.Namespace).Get(ctx, s.leaseName(), metav1.GetOptions{}); err != nil {
		return nil //nolint:nilerr // There is none, or none that we could remove.
	}
	_, unlock, err := s.Lock(ctx, who, 0)
	if err == nil {
		unlock()
	}
	return err
}

func (s Store) leaseName() string { return "helmchain." + s.Release.Name }

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

func (l *lock) spec() coordinationv1.LeaseSpec {
	return coordinationv1.LeaseSpec{
		HolderIdentity: &l.holder, LeaseDurationSeconds: new(int32(leaseDuration / time.Second)), RenewTime: new(metav1.NowMicro()),
	}
}

// acquire compares no clocks: a lease has run out only once it was seen to stand still.
func (l *lock) acquire(ctx context.Context, patience time.Duration) error {
	var seen *coordinationv1.Lease
	var stillSince, deadline time.Time
	for {
		var refusal error
		if seen == nil {
			refusal = l.create(ctx)
			if !apierrors.IsAlreadyExists(refusal) && !kube.WebhookDown(refusal) {
				return refusal
			}
		}
		lease, err := l.leases.Get(ctx, l.name, metav1.GetOptions{})
		switch {
		case kube.WebhookDown(refusal) && (err != nil || !l.atWork(ctx)):
			return refusal
		case apierrors.IsNotFound(err):
			seen = nil
			continue
		case err != nil:
			return err
		}
		if deadline.IsZero() {
			// Counted from any earlier, throttling could use up the time that it takes to see a lease stand still.
			deadline = time.Now().Add(patience)
		}
		holder := holderOf(lease)
		first := seen == nil || holderOf(seen) != holderOf(lease)
		if seen == nil || seen.ResourceVersion != lease.ResourceVersion {
			seen = lease
			stillSince = time.Now()
		}
		if holder == "" || holder == l.holder || time.Since(stillSince) > durationOf(lease) {
			switch err := l.takeOver(ctx, lease); {
			case apierrors.IsConflict(err), apierrors.IsNotFound(err):
				continue
			case !kube.WebhookDown(err) || time.Now().After(deadline) || !l.atWork(ctx):
				return err
			}
			// The holder can't renew it either, and so gets its time again.
			stillSince = time.Now()
		} else if time.Now().After(deadline) {
			return fmt.Errorf("it is still locked by %s after %s", holder, patience)
		}
		if first {
			log.Info(ctx, "waiting for the lock on the release, which is held by %s", holder)
		}
		if err := kube.Sleep(ctx, lookEvery); err != nil {
			return err
		}
	}
}

func durationOf(lease *coordinationv1.Lease) time.Duration {
	if seconds := lease.Spec.LeaseDurationSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return leaseDuration
}

func (l *lock) takeOver(ctx context.Context, lease *coordinationv1.Lease) error {
	if err := l.write(ctx, lease); err != nil || holderOf(lease) == "" {
		return err
	}
	return kube.Sleep(ctx, handover)
}

func (l *lock) create(ctx context.Context) error {
	started := time.Now()
	lease, err := l.leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: l.name}, Spec: l.spec()}, metav1.CreateOptions{})
	if err == nil {
		l.renewed(lease, started)
	}
	return err
}

func (l *lock) write(ctx context.Context, lease *coordinationv1.Lease) error {
	started := time.Now()
	lease = lease.DeepCopy()
	lease.Spec = l.spec()
	lease, err := l.leases.Update(ctx, lease, metav1.UpdateOptions{})
	if err == nil {
		l.renewed(lease, started)
	}
	return err
}

// renewed counts from when the write started, since nothing says how long ago it was stored.
func (l *lock) renewed(lease *coordinationv1.Lease, started time.Time) {
	l.held = lease
	l.tenure.extend(started.Add(holdWithoutRenewal))
}

// release deletes the lease if it is still ours. If that fails, it expires.
func (l *lock) release(ctx context.Context) {
	ctx, cancel := kube.ForCleanup(ctx, leaseRequestTimeout)
	defer cancel()
	remove := func(lease *coordinationv1.Lease) error {
		return l.leases.Delete(ctx, l.name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &lease.ResourceVersion}})
	}
	if apierrors.IsConflict(remove(l.held)) {
		// A renewal may have landed without its answer.
		if lease, err := l.leases.Get(ctx, l.name, metav1.GetOptions{}); err == nil && holderOf(lease) == l.holder {
			_ = remove(lease)
		}
	}
}
