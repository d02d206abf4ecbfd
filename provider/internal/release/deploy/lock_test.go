package deploy

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

func TestARunThatLostItsLockClosesItsRecordUnlessThatIsAnothersToDo(t *testing.T) {
	t.Parallel()
	theirs := clustertest.Object(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: helmchain.app, namespace: shop}, spec: {holderIdentity: another}}`)
	for name, c := range map[string]struct {
		meanwhile func(*testing.T, *fixture)
		want      string
	}{
		"the Lease was deleted": {func(_ *testing.T, f *fixture) { f.Remove(theirs.Key()) }, "1 failed"},
		"another run has it":    {func(_ *testing.T, f *fixture) { f.Put(theirs) }, "1 pending-install"},
		"another run has finished the job": {func(t *testing.T, f *fixture) {
			f.Remove(theirs.Key())
			update(t, f, f.Spec(nil, red))
		}, "1 deployed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := releasetest.New(t)
			s := f.Spec(nil, red)
			p, err := release.Prepare(f.Context, s)
			require.NoError(t, err)
			records, err := storeOf(p)
			require.NoError(t, err)
			locked, unlock, err := lock(f.Context, s, records)
			require.NoError(t, err)
			defer unlock()
			require.NoError(t, begin(locked, records, p, p.StateAfter(locked)))

			c.meanwhile(t, f)
			select {
			case <-locked.Done():
			case <-time.After(time.Minute):
				require.Fail(t, "the lock was not lost")
			}
			require.ErrorIs(t, context.Cause(locked), store.ErrLockLost)
			require.NoError(t, saveAfterFailure(locked, records, p.Record, storage.Failed, "lost"))
			assert.Equal(t, []string{c.want}, statuses(f))
			assert.Equal(t, c.want == "1 pending-install", f.Get(theirs.Key()) != nil, "whether a Lease is left")
		})
	}
}

func TestAnotherToolsRevisionIsAsOldAsTheClustersClockSays(t *testing.T) {
	t.Parallel()
	for _, ahead := range []time.Duration{-time.Hour, 0, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			const timeout = time.Minute
			s := clustertest.New(t)
			s.SetClock(ahead)
			s.Put(clustertest.Object(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: sh.helm.release.v1.app.v1, namespace: shop,
				labels: {owner: helm, name: app, version: "1", status: pending-install, modifiedAt: "%d"}}}`, s.Now().Unix())))
			began := time.Now()
			_, err := awaitOtherTools(t.Context(), storage.Reader{Cluster: s.Client, Release: releasetest.Release, Driver: "secret"}, timeout)
			require.NoError(t, err)
			assert.InDelta(t, timeout.Seconds(), time.Since(began).Seconds(), 2, "with the cluster %s ahead", ahead)
		})
	}
}
