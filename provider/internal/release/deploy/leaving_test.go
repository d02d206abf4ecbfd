package deploy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestNotesOnLeavingPodsPassToTheNextRevisionAndToItsRollback(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	state := update(t, f, f.Spec(nil, red))
	f.Put(clustertest.Object(`{apiVersion: v1, kind: Pod,
		metadata: {namespace: shop, name: old, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: old, uid: gone}]}}`))
	leaving := plan.Leaving{}
	leaving.Add(object.ParseID("Service shop/extra"), "gone", "shop")
	f.Relabel(1, storage.Labels{}.ChangesTo(leaving))

	s := f.Spec(state, failing)
	s.Policy.Atomic = true
	s.Waits.Timeout = 100 * time.Millisecond
	_, err := Update(f.Context, s)
	require.Error(t, err)
	assert.Regexp(t, "(?s)applying Service shop/extra.*Pod shop/old is not gone.*rolled back to revision 1", err.Error())
	assert.Regexp(t, "(?s)Pod shop/old is not gone.*The update goes on", f.Said())
	assert.Empty(t, f.History().Latest().Labels.Leaving())
}
