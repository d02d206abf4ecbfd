package store

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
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
