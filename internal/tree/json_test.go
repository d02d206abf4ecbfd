package tree

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSONGivesTheBytesOfTheStandardLibrary(t *testing.T) {
	const odd = "<a&b> \"\\ \n\b\x00 é \u2028 \xff"
	wide := map[string]any{}
	for i := range 40 {
		wide[fmt.Sprint(i)] = int64(i)
	}
	for _, value := range []any{
		nil, odd, 1e21, 1e-7, 3.0, wide,
		map[string]any(nil), []any(nil), map[string]any{}, []any{}, Encoded(nil),
		map[string]any{odd: odd, "b": []any{nil, true, map[string]any{"z": 1, "Z": 2, "": 3}}, "a": []any{}},
		[]any{struct{ B, A string }{odd, ""}, map[string]string{"b": "", "a": odd}, []byte(odd), json.RawMessage(`{ "a": "<" }`)},
	} {
		want, err := json.Marshal(value)
		require.NoError(t, err)
		got, err := JSON(value)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))

		nested, err := JSON([]any{got})
		require.NoError(t, err)
		assert.Equal(t, "["+string(want)+"]", string(nested))
	}
}

func TestJSONFailsForOneBadLeafAndThenGoesOn(t *testing.T) {
	text, err := JSON([]any{math.NaN(), "a"})
	require.Error(t, err)
	assert.Nil(t, text)

	text, err = JSON([]any{"a"})
	require.NoError(t, err)
	assert.Equal(t, `["a"]`, string(text))
}
