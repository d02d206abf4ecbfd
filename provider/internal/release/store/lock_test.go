package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

var (
	theirs = clustertest.Object(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: helmchain.app, namespace: ns},
		spec: {holderIdentity: another, leaseDurationSeconds: 15}}`)
	forbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no right"))
)

func newStore(t *testing.T, objects ...object.Object) (Store, *clustertest.Server) {
	server := clustertest.New(t, objects...)
	writer, err := write.To(server.Client)
	require.NoError(t, err)
	reader := storage.Reader{Cluster: server.Client, Release: object.Release{Namespace: "ns", Name: "app"}, Driver: "secret"}
	return Store{Reader: reader, Writer: writer}, server
}

// writeUnder makes a write that only the lock can stop.
func writeUnder(locked context.Context, s Store) error {
	return s.Delete(context.WithoutCancel(locked), storage.History{{Revision: 1}})
}

// throttle answers some requests about the Lease with 429 for a while.
func throttle(server *clustertest.Server, lasts time.Duration, retryAfter int, verbs ...string) {
	end := time.Now().Add(lasts)
	server.Intercept(func(r clustertest.Request) error {
		if r.Key == theirs.Key() && slices.Contains(verbs, r.Verb) && time.Now().Before(end) {
			return apierrors.NewTooManyRequests("slow down", retryAfter)
		}
		return nil
	})
}

func TestThrottlingLosesNoLock(t *testing.T) {
	for _, verb := range []string{"create", "get", "update", "delete"} {
		for retryAfter, lasts := range map[int]time.Duration{8: 4 * time.Second, 90: 4 * time.Second, 1: 3 * time.Minute} {
			t.Run(fmt.Sprint(verb, " after ", retryAfter), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s, server := newStore(t)
					throttle(server, lasts, retryAfter, verb)
					locked, unlock, err := s.Lock(t.Context(), "me", 0)
					require.NoError(t, err)
					for range 20 {
						assert.NoError(t, writeUnder(locked, s))
						<-time.After(time.Second)
					}
					assert.NoError(t, locked.Err())
					throttle(server, lasts, retryAfter, verb)
					unlock()
					assert.Nil(t, server.Get(theirs.Key()))
				})
			})
		}
	}
}

func TestALockOutlastsARestartOfTheAPIServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, server := newStore(t)
		locked, unlock, err := s.Lock(t.Context(), "me", 0)
		require.NoError(t, err)
		defer unlock()
		back := time.Now().Add(25 * time.Second)
		server.Intercept(func(clustertest.Request) error {
			if time.Now().Before(back) {
				return apierrors.NewServiceUnavailable("restarting")
			}
			return nil
		})
		<-time.After(2 * outageTimeout)
		assert.NoError(t, writeUnder(locked, s))
	})
}

func TestThrottlingIsNoPartOfAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, server := newStore(t)
		locked, unlock, err := s.Lock(t.Context(), "me", 0)
		require.NoError(t, err)
		defer unlock()
		throttle(server, time.Minute, 8, "get")
		server.Fail("get Lease ns/helmchain.app", 1, forbidden)
		<-time.After(2 * time.Minute)
		assert.NoError(t, writeUnder(locked, s))
	})
}

func TestAWritePausesUntilTheLockIsKnownToBeOurs(t *testing.T) {
	for _, isTaken := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, server := newStore(t)
			locked, unlock, err := s.Lock(t.Context(), "me", 0)
			require.NoError(t, err)
			defer unlock()
			began := time.Now()
			throttle(server, time.Minute, 8, "get", "update")
			var arrived atomic.Bool
			server.Intercept(func(r clustertest.Request) error {
				arrived.CompareAndSwap(false, r.Key.GroupKind == object.Secret)
				return nil
			})
			<-time.After(leaseDuration)
			var want error
			if isTaken {
				server.Put(theirs)
				want = ErrLockLost
			}
			assert.ErrorIs(t, writeUnder(locked, s), want)
			assert.Equal(t, !isTaken, arrived.Load())
			assert.InDelta(t, 65, time.Since(began).Seconds(), 5)
		})
	}
}

// queueing is an overloaded API server, which holds each deletion for a while, and drops one whose client has left.
type queueing struct{ next http.RoundTripper }

func (q queueing) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodDelete {
		if err := kube.Sleep(request.Context(), leaseDuration); err != nil {
			return nil, err
		}
	}
	return q.next.RoundTrip(request.WithContext(context.Background()))
}

func TestAWriteOnItsWayIsCalledBackBeforeAnotherRunMayStart(t *testing.T) {
	for _, isTaken := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, server := newStore(t)
			slow, err := kube.Connect(t.Context(), kube.TargetOf(&rest.Config{Host: "http://cluster.test", Transport: queueing{kube.Transport(server.Client)}}))
			require.NoError(t, err)
			s.Writer, err = write.To(slow)
			require.NoError(t, err)
			locked, unlock, err := s.Lock(t.Context(), "me", 0)
			require.NoError(t, err)
			defer unlock()
			began := time.Now()
			throttle(server, time.Minute, 8, "get", "update")
			var arrived time.Duration
			server.Intercept(func(r clustertest.Request) error {
				if r.Key.GroupKind == object.Secret {
					arrived = time.Since(began)
				}
				return nil
			})
			<-time.After(holdWithoutRenewal - time.Second)
			if isTaken {
				time.AfterFunc(leaseDuration/2, func() { server.Put(theirs) })
				assert.ErrorIs(t, writeUnder(locked, s), ErrLockLost)
				assert.Zero(t, arrived)
				return
			}
			assert.NoError(t, writeUnder(locked, s))
			assert.Greater(t, arrived, time.Minute)
		})
	}
}

func TestThrottlingDoesNotHoldUpAnOperationThatWasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, server := newStore(t)
		ctx, stop := context.WithCancel(t.Context())
		_, unlock, err := s.Lock(ctx, "me", 0)
		require.NoError(t, err)
		throttle(server, time.Hour, 8, "delete")
		began := time.Now()
		time.AfterFunc(time.Minute, stop)
		unlock()
		assert.Equal(t, time.Minute+leaseRequestTimeout, time.Since(began))
	})
}

func TestAnOperationThatWasStoppedHoldsItsLockUntilItUnlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newStore(t)
		ctx, stop := context.WithCancel(t.Context())
		locked, unlock, err := s.Lock(ctx, "me", 0)
		require.NoError(t, err)
		defer unlock()
		stop()
		_, _, err = s.Lock(t.Context(), "second", time.Minute)
		assert.ErrorContains(t, err, "still locked by me")
		assert.NoError(t, writeUnder(locked, s))
	})
}

func TestThrottlingDoesNotUseUpTheWaitForAnAbandonedLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, server := newStore(t, theirs)
		throttle(server, time.Minute, 8, "create", "get")
		_, unlock, err := s.Lock(t.Context(), "me", 0)
		require.NoError(t, err)
		unlock()
	})
}

func TestALockKeepsOthersOutUntilItIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, server := newStore(t)
		locked, unlock, err := s.Lock(t.Context(), "first", 0)
		require.NoError(t, err)
		_, _, err = s.Lock(t.Context(), "second", time.Minute)
		assert.ErrorContains(t, err, "still locked by first")
		assert.NoError(t, locked.Err())
		unlock()
		assert.Nil(t, server.Get(theirs.Key()))
	})
}

func TestAnAbandonedLockIsTakenOnceItsHolderMustHaveStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newStore(t, theirs)
		started := time.Now()
		_, unlock, err := s.Lock(t.Context(), "me", 0)
		require.NoError(t, err)
		defer unlock()
		assert.Greater(t, time.Since(started), leaseDuration+handover)
	})
}

func TestALockIsLost(t *testing.T) {
	fail := func(verb string) func(*clustertest.Server) {
		return func(s *clustertest.Server) { s.Fail(verb+" Lease ns/helmchain.app", clustertest.Always, forbidden) }
	}
	for name, c := range map[string]struct {
		event func(*clustertest.Server)
		// cause is empty if it is not lost.
		cause string
	}{
		"to another holder":             {func(s *clustertest.Server) { s.Put(theirs) }, "is now held by another"},
		"with its Lease":                {func(s *clustertest.Server) { s.Remove(theirs.Key()) }, "was deleted"},
		"if that can't be read":         {fail("get"), "was lost"},
		"but not for want of a renewal": {fail("update"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, server := newStore(t)
				locked, unlock, err := s.Lock(t.Context(), "me", 0)
				require.NoError(t, err)
				defer unlock()
				c.event(server)
				// Nobody else may start before this.
				<-time.After(leaseDuration)
				assert.Equal(t, c.cause == "", writeUnder(locked, s) == nil, "whether a write is made")
				if c.cause == "" {
					assert.NoError(t, locked.Err())
					return
				}
				assert.ErrorIs(t, context.Cause(locked), ErrLockLost)
				assert.ErrorContains(t, context.Cause(locked), c.cause)
			})
		})
	}
}

func TestALockIsDoneWithoutOnlyWhereNoneCanBeHad(t *testing.T) {
	for want, refusal := range map[string]error{
		"":                            forbidden,
		"namespace ns doesn't exist":  apierrors.NewNotFound(schema.GroupResource{}, "ns"),
		"locking release ns/app: bad": apierrors.NewBadRequest("bad"),
	} {
		s, server := newStore(t)
		server.Fail("create Lease ns/helmchain.app", 1, refusal)
		_, _, err := s.Lock(t.Context(), "me", 0)
		if want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}
