package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// downgrade gives a stack a released plugin, and its state in format 1, the only one which that reads.
func downgrade(t testing.TB, s *stack.Stack, commit string) (restore func()) {
	t.Helper()
	saved := s.State("--show-secrets").Text
	var export struct {
		Version    int            `json:"version"`
		Features   []string       `json:"features,omitempty"`
		Deployment map[string]any `json:"deployment"`
	}
	require.NoError(t, json.Unmarshal([]byte(saved), &export))
	for _, resource := range export.Deployment["resources"].([]any) {
		if resource := resource.(map[string]any); resource["type"] == stack.ReleaseType {
			toFormat1(t, resource["outputs"].(map[string]any))
		}
	}
	converted, err := json.Marshal(export)
	require.NoError(t, err)
	use := func(commit, state string) {
		s.Must("stack", "import", "--file", s.Write("state.json", state))
		require.NoError(t, s.UseProvider(commit))
	}
	use(commit, string(converted))
	return func() { use("", saved) }
}

func toFormat1(t testing.TB, outputs map[string]any) {
	t.Helper()
	secret := outputs[output.Applied].(map[string]any)
	text, err := strconv.Unquote(secret["plaintext"].(string))
	require.NoError(t, err)
	state, err := output.State(props.From(map[string]any{output.Applied: text}).AsMap())
	require.NoError(t, err)
	state.Brief = false
	for name, value := range output.Of(state).Delete(output.Applied).All {
		outputs[name] = props.Plain(value)
	}

	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	require.NoError(t, json.NewEncoder(writer).Encode(state))
	require.NoError(t, writer.Close())
	secret["plaintext"] = strconv.Quote("1:" + base64.StdEncoding.EncodeToString(packed.Bytes()))
}
