package tree

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACopyHasItsLeavesReplacedAndTheOriginalDoesNot(t *testing.T) {
	original := map[string]any{"list": []any{1, map[string]any{"null": nil}}, "empty": []any{}, "none": []any(nil)}
	typeOf := func(leaf any) any { return fmt.Sprintf("%T", leaf) }
	wanted := map[string]any{"list": []any{"int", map[string]any{"null": "<nil>"}}, "empty": []any{}, "none": "[]interface {}"}
	assert.Equal(t, wanted, Copy(original, typeOf))
	assert.Equal(t, []any{1, map[string]any{"null": nil}}, original["list"])
}
