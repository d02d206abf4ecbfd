package clustertest

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
)

func TestTheRealClientsWriteAndWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings := Object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: ns}}`)
		s := New(t)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		writer, err := write.To(s.Client)
		require.NoError(t, err)
		api, err := s.Client.API(ctx, settings.GroupVersionKind())
		require.NoError(t, err)
		var seen []bool
		note := func(_ string, live *unstructured.Unstructured) { seen = append(seen, live != nil) }
		follower := s.Client.Follower(kube.Watched{API: api, Namespace: "ns", Names: []string{"a"}, HeadsOnly: true}, note, func(err error) { t.Error(err) })
		follower.Read(ctx)
		go follower.Run(ctx)
		synctest.Wait()

		s.Fail("create ConfigMap ns/a", 1, apierrors.NewForbidden(api.GVR().GroupResource(), "a", errors.New("no")))
		_, err = writer.Resource(api, "ns").Create(ctx, settings.Unstructured, metav1.CreateOptions{})
		require.True(t, apierrors.IsForbidden(err), err)
		stored, err := writer.Resource(api, "ns").Create(ctx, settings.Unstructured, metav1.CreateOptions{})
		require.NoError(t, err)
		heads := writer.Heads(api, "ns")
		_, err = heads.Patch(ctx, "a", types.MergePatchType, []byte(`{"metadata": {"resourceVersion": "0"}}`), metav1.PatchOptions{})
		require.True(t, apierrors.IsConflict(err), err)
		err = heads.Delete(ctx, "a", metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions("another")})
		require.True(t, apierrors.IsConflict(err), err)
		require.NoError(t, heads.Delete(ctx, "a", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
		require.NoError(t, heads.Delete(ctx, "a", metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(stored.GetUID()))}))
		_, err = writer.Leases.Leases("ns").Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "lock"}}, metav1.CreateOptions{})
		require.NoError(t, err)
		require.NoError(t, writer.Leases.Leases("ns").Delete(ctx, "lock", metav1.DeleteOptions{}))

		synctest.Wait()
		assert.Equal(t, []string{"create ConfigMap ns/a", "delete ConfigMap ns/a", "create Lease ns/lock", "delete Lease ns/lock"}, s.Writes())
		assert.Equal(t, []bool{false, true, true, false}, seen)
	})
}
