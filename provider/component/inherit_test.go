package component

import (
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

func urnOf(types, name string) string { return "urn:pulumi:dev::shop::" + types + "::" + name }

func TestAChartInheritsOnlyWhatTheWatcherIsSureToHaveSeen(t *testing.T) {
	t.Parallel()
	chart, manifests, crd := urnOf(spec.Chart, "crds"), urnOf(spec.Manifests, "issuers"), urnOf("kubernetes:v1:CRD", "crd")
	layer := func(after ...string) journal.Relative {
		return journal.Relative{ID: urnOf("my:index:Layer", "a"), DependsOn: after}
	}
	for name, c := range map[string]struct {
		ancestors []journal.Relative
		want      []string
	}{
		"from any depth":              {[]journal.Relative{layer(chart), layer(), layer(manifests)}, []string{chart, manifests}},
		"beside a Chart":              {[]journal.Relative{layer(crd, chart)}, []string{crd, chart}},
		"inside one that has a Chart": {[]journal.Relative{layer(chart), layer(crd)}, []string{chart, crd}},
		"around one that has a Chart": {[]journal.Relative{layer(crd), layer(chart)}, []string{chart}},
		"with no Chart":               {[]journal.Relative{layer(crd)}, nil},
		"a Chart as the parent":       {[]journal.Relative{{ID: chart}}, []string{chart}},
	} {
		assert.Equal(t, c.want, inherited(c.ancestors), name)
	}
}

func TestAChartIsInsideItsAncestorsAlone(t *testing.T) {
	t.Parallel()
	outer, inner := urnOf("my:index:Outer", "a"), urnOf("my:index:Outer$my:index:Inner", "a")
	whole, cut := []journal.Relative{{ID: outer}, {ID: inner}}, []journal.Relative{{ID: inner}}
	assert.True(t, isInside(whole, urn.URN(inner)))
	assert.True(t, isInside(cut, urn.URN(outer)))
	assert.False(t, isInside(whole, urn.URN(urnOf("my:index:Outer", "b"))))
	assert.False(t, isInside(cut, urn.URN(urnOf("my:index:Out", "a"))))
}

func TestTheWatcherNotesARegistrationOnlyWithItsToken(t *testing.T) {
	t.Parallel()
	inputs, err := structpb.NewStruct(map[string]any{"password": "hunter2"})
	require.NoError(t, err)
	request, err := proto.Marshal(&rpc.TransformRequest{
		Type: "my:index:Layer", Name: "a", Properties: inputs, Options: &rpc.TransformResourceOptions{DependsOn: []string{"other"}},
	})
	require.NoError(t, err)
	assert.NotContains(t, string(withoutProperties(request)), "hunter2")

	w := &watcher{tree: journal.Join("").Tree(), project: "shop", stack: "dev", token: "right"}
	after := func(token string) []string {
		_, err := w.Invoke(t.Context(), &rpc.CallbackInvokeRequest{Token: token, Request: request})
		require.NoError(t, err)
		return w.tree.Lineage(urnOf("my:index:Layer", "a"))[0].DependsOn
	}
	assert.Empty(t, after("wrong"))
	assert.Equal(t, []string{"other"}, after("right"))
}
