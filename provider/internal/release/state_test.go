package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestAStateStandsInForTheDataOfItsRecords(t *testing.T) {
	t.Parallel()
	var state State
	state.Describe(t.Context(), record(t, 2,
		"{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: plain}}",
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: data}}",
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: kept, annotations: {helm.sh/resource-policy: keep}}}",
		"{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db}, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}",
	), nil, draft.Promise{})
	state.AddEarlier([]*storage.Record{record(t, 1, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: earlier}}")})
	want := map[string]string{"plain": "plain", "data": "data", "kept": "kept", "db": "data", "earlier": "data"}
	assert.Equal(t, want, natures(&state))

	decoded, err := DecodeState(EncodeState(&state))
	require.NoError(t, err)
	assert.Equal(t, state.Data, decoded.Data, "today's state needs no migration")
	assert.Equal(t, state.Kept, decoded.Kept)
}

// natures says, by name, how a plan that has only the state takes each object.
func natures(state *State) map[string]string {
	all := map[string]string{}
	for _, o := range state.revision().Objects {
		switch {
		case object.Kept(o):
			all[o.GetName()] = "kept"
		case plan.MayHoldData(o):
			all[o.GetName()] = "data"
		default:
			all[o.GetName()] = "plain"
		}
	}
	return all
}

func TestTheFirstVersionsStateSaysWhatIsKeptByLeavingItOut(t *testing.T) {
	t.Parallel()
	state, err := DecodeState(EncodeState(&State{
		Objects: map[string]string{
			"ConfigMap shop/plain": "", "PersistentVolumeClaim shop/listed": "", "PersistentVolumeClaim shop/unlisted": "",
			"PersistentVolume volume": "", "CustomResourceDefinition.apiextensions.k8s.io crd": "",
		},
		Data: []string{"PersistentVolumeClaim shop/listed"},
	}))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"plain": "plain", "listed": "data", "unlisted": "kept", "volume": "data", "crd": "data"}, natures(state))
	assert.Nil(t, state.revision().GeneratedSecrets, "any Secret may have generated values")
}

func TestAStateKnowsWhichSecretsItConceals(t *testing.T) {
	t.Parallel()
	withPassword := func(password any) draft.Values {
		return draft.Values{Layers: []map[string]any{{"password": password}}}
	}
	knowing := State{SecretNotes: true, Secrets: []string{"hunter22"}}
	assert.True(t, State{}.Conceals(withPassword("hunter22")))
	assert.False(t, State{}.Conceals(withPassword(draft.Secret{Value: "hunter22"})))
	assert.True(t, knowing.Conceals(withPassword(draft.Secret{Value: "hunter22"})))
	assert.False(t, knowing.Conceals(withPassword(draft.Secret{Value: "another1"})))
}
