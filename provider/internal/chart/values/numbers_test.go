package values

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoWholeNumberIsPrintedWithAnExponent(t *testing.T) {
	t.Parallel()
	for given, want := range map[any]any{
		999999.0: 999999.0, 1e6: int64(1000000), -21600000.0: int64(-21600000), float64(1 << 53): int64(1 << 53),
		1000000.5: 1000000.5, "21600000": "21600000", int64(1 << 60): int64(1 << 60),
	} {
		assert.Equal(t, map[string]any{"list": []any{want}}, ForTemplates(map[string]any{"list": []any{given}}))
	}
	assert.Equal(t, "999999 1e+06", fmt.Sprint(exponentFrom-1, exponentFrom))
}

func TestANumberMayBeRoundedOnceItsNeighbourIsTheSameFloat(t *testing.T) {
	t.Parallel()
	assert.False(t, MayBeRounded(1<<53-1))
	assert.True(t, MayBeRounded(1<<53+1))
	assert.True(t, MayBeRounded(-(1<<53 + 1)))
}
