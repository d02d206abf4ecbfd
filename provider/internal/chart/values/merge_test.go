package values

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMapsMergeAndEverythingElseReplaces(t *testing.T) {
	got, err := Merge(
		dict{"map": dict{"a": 1.0}, "list": []any{1.0}, "gone": dict{"a": 1.0}, "kept": dict{"a": 1.0}},
		nil,
		dict{"map": dict{"b": 2}, "list": []any{}, "gone": nil, "kept": dict{}},
	)
	require.NoError(t, err)
	assert.Equal(t, dict{"map": dict{"a": 1.0, "b": 2.0}, "list": []any{}, "gone": nil, "kept": dict{"a": 1.0}}, got)
}

func TestMergeSharesNothingWithItsLayers(t *testing.T) {
	layer := func() dict { return dict{"a": dict{"list": []any{dict{"x": "old"}}}} }
	first := layer()
	got, err := Merge(first, dict{"a": dict{"added": true}})
	require.NoError(t, err)
	got["a"].(dict)["list"].([]any)[0].(dict)["x"] = "new"
	assert.Equal(t, layer(), first)
}

func TestDepthIsLimited(t *testing.T) {
	deep := dict{}
	for range MaxDepth - 1 {
		deep = dict{"a": deep}
	}
	_, err := Merge(deep)
	require.NoError(t, err)
	_, err = Merge(dict{"a": deep})
	assert.ErrorIs(t, err, errTooDeep)
}

func TestSizeIsLimitedAcrossLayers(t *testing.T) {
	half := strings.Repeat("x", MaxSize/2)
	_, err := Merge(dict{"a": half})
	require.NoError(t, err)
	_, err = Merge(dict{"a": half}, dict{"b": half})
	assert.ErrorIs(t, err, errTooLarge)
}

func TestMergeRefusesWhatHelmCannotStore(t *testing.T) {
	for _, value := range []any{math.NaN(), math.Inf(1), struct{}{}} {
		_, err := Merge(dict{"a": value})
		assert.Error(t, err)
	}
}

func TestChangedNamesEachPathThatDiffers(t *testing.T) {
	before := dict{"image": dict{"tag": "1", "name": "a"}, "list": []any{1.0}, "gone": dict{"x": 1.0}, "kind": dict{"x": 1.0}}
	after := dict{
		"image": dict{"tag": "2", "name": "a"}, "list": []any{2.0}, "kind": "text",
		"null": nil, "empty": dict{}, "labels": dict{"example.com/a": "b"},
	}
	assert.Equal(t, []string{"empty", "gone.x", "image.tag", "kind", `labels.example\.com/a`, "list", "null"}, Changed(before, after))
	assert.Empty(t, Changed(after, after))
}
