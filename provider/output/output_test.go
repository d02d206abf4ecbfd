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

func TestStateThatCannotBeReadIsRefusedWithAWayOut(t *testing.T) {
	t.Parallel()
	_, err := State(applied("2:anything"))
	assert.ErrorContains(t, err, "upgrade the plugin")
	_, err = State(applied("1:damaged"))
	assert.ErrorContains(t, err, "pulumi state delete")
}
