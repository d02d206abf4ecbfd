package object_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestJSONIsTheLibrarysByteForByte(t *testing.T) {
	t.Parallel()
	text := rapid.OneOf(
		rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(data []byte) string { return string(data) }),
		rapid.SampledFrom([]string{"<a href=\"b\">&\\\b\f\n\x7f", "é\u2028\u2029\xe2\x80", "", strings.Repeat("long\n", 7000)}),
	)
	var value *rapid.Generator[any]
	inner := rapid.Deferred(func() *rapid.Generator[any] { return value })
	value = rapid.OneOf(
		text.AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-1e30, 1e30).AsAny(), rapid.Bool().AsAny(),
		rapid.SampledFrom([]any{nil, map[string]any(nil), []any(nil), map[string]string{"a": "<"}, [2]byte{1, 2}, make([]byte, 30_000)}),
		rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(text, inner, 0, 4).AsAny(),
	)
	rapid.Check(t, func(t *rapid.T) {
		content := rapid.MapOfN(text, value, 5, 20).Draw(t, "content")
		want, err := json.Marshal(content)
		require.NoError(t, err)
		got, err := object.JSON(content)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got))
		require.Equal(t, object.Digest(1, content), object.Digest(1, got))
	})
}

func TestWhatJSONCannotHoldIsAnError(t *testing.T) {
	t.Parallel()
	_, err := object.JSON([]any{math.NaN(), 1.5})
	require.ErrorContains(t, err, "NaN")
}

func TestADigestIsThatOfFormat1(t *testing.T) {
	t.Parallel()
	require.Equal(t, "f2c74e4dfb12c53dca55", object.Digest("a", map[string]any{"b": []any{int64(1), "<"}}))
}
