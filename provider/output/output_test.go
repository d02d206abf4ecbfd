package output

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"os"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

func applied(text string) property.Map {
	return property.NewMap(map[string]property.Value{Applied: property.New(text).WithSecret(true)})
}

// The file is what stacks hold. Add another for a new format; never edit it.
func TestStateInFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("testdata/state-1.json")
	require.NoError(t, err)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(stored)
	require.NoError(t, err)
	require.NoError(t, writer.Close())

	state, err := State(applied("1:" + base64.StdEncoding.EncodeToString(packed.Bytes())))
	require.NoError(t, err)
	state, err = State(Of(state))
	require.NoError(t, err)
	again, err := json.Marshal(state)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))
	// Records carry this digest in a label. Another would upgrade every release that is touched.
	assert.Equal(t, "0166419fb6059ebf7beb", state.Inputs.Digest())
}

// The file is state-1.json as format 2 packs it, which no other dictionary can undo. Never edit it.
func TestStateInFormat2OpensWhole(t *testing.T) {
	t.Parallel()
	packed, err := os.ReadFile("testdata/state-2.txt")
	require.NoError(t, err)
	stored, err := os.ReadFile("testdata/state-1.json")
	require.NoError(t, err)

	state, err := State(applied(string(packed)))
	require.NoError(t, err)
	again, err := json.Marshal(state)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))
}

func TestAChartHasTheOutputsThatItsBriefReleaseLeavesOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ isSecret, isMadeSecret bool }{
		"plain":                      {},
		"secret by its values":       {isSecret: true},
		"by additionalSecretOutputs": {isMadeSecret: true},
	} {
		state := release.State{
			Notes: "Welcome", ResourceNames: map[string][]string{"Service/v1": {"shop/front"}}, CRDs: []model.CRD{{Kind: "Widget", Versions: []string{"v1"}}},
			SecretNotes: c.isSecret, SecretNames: c.isSecret, SecretAPIs: c.isSecret,
		}
		full := Of(&state)
		state.Brief = true
		stored := Of(&state)
		for _, output := range long {
			assert.Equal(t, leftToChart, props.Text(stored, output), name)
			full = full.Set(output, full.Get(output).WithSecret(c.isSecret || c.isMadeSecret))
			stored = stored.Set(output, stored.Get(output).WithSecret(c.isMadeSecret))
		}
		whole, err := new(Handover).Whole("", stored)
		require.NoError(t, err)
		assert.Equal(t, OfChart(full, nil, nil), OfChart(whole, nil, nil), name)
	}
}

func TestStateThatCannotBeReadIsRefusedWithAWayOut(t *testing.T) {
	t.Parallel()
	_, err := State(applied("3:anything"))
	assert.ErrorContains(t, err, "upgrade the plugin")
	_, err = State(applied("1:damaged"))
	assert.ErrorContains(t, err, "pulumi state delete")
	_, err = State(applied("2:damaged"))
	assert.ErrorContains(t, err, "pulumi state delete")
}
