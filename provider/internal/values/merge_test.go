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
		tree{"map": tree{"a": 1.0}, "list": []any{1.0}, "gone": tree{"a": 1.0}, "kept": tree{"a": 1.0}},
		nil,
		tree{"map": tree{"b": 2}, "list": []any{}, "gone": nil, "kept": tree{}},
	)
	require.NoError(t, err)
	assert.Equal(t, tree{"map": tree{"a": 1.0, "b": 2.0}, "list": []any{}, "gone": nil, "kept": tree{"a": 1.0}}, got)
}

func TestMergeSharesNothingWithItsLayers(t *testing.T) {
	layer := func() tree { return tree{"a": tree{"list": []any{tree{"x": "old"}}}} }
	first := layer()
	got, err := Merge(first, tree{"a": tree{"added": true}})
	require.NoError(t, err)
	got["a"].(tree)["list"].([]any)[0].(tree)["x"] = "new"
	assert.Equal(t, layer(), first)
}

func TestDepthIsLimited(t *testing.T) {
	deep := tree{}
	for range MaxDepth - 1 {
		deep = tree{"a": deep}
	}
	_, err := Merge(deep)
	require.NoError(t, err)
	_, err = Merge(tree{"a": deep})
	assert.ErrorIs(t, err, errTooDeep)
}

func TestSizeIsLimitedAcrossLayers(t *testing.T) {
	half := strings.Repeat("x", MaxSize/2)
	_, err := Merge(tree{"a": half})
	require.NoError(t, err)
	_, err = Merge(tree{"a": half}, tree{"b": half})
	assert.ErrorIs(t, err, errTooLarge)
}

func TestMergeRefusesWhatHelmCannotStore(t *testing.T) {
	for _, value := range []any{math.NaN(), math.Inf(1), struct{}{}} {
		_, err := Merge(tree{"a": value})
		assert.Error(t, err)
	}
}

func TestChangedNamesEachPathThatDiffers(t *testing.T) {
	before := tree{"image": tree{"tag": "1", "name": "a"}, "list": []any{1.0}, "gone": tree{"x": 1.0}, "kind": tree{"x": 1.0}}
	after := tree{
		"image": tree{"tag": "2", "name": "a"}, "list": []any{2.0}, "kind": "text",
		"null": nil, "empty": tree{}, "labels": tree{"example.com/a": "b"},
	}
	assert.Equal(t, []string{"empty", "gone.x", "image.tag", "kind", `labels.example\.com/a`, "list", "null"}, Changed(before, after))
	assert.Empty(t, Changed(after, after))
}
