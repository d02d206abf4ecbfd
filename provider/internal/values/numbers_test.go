package values

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWholeNumbersThatPrintWithAnExponentAreLarge(t *testing.T) {
	t.Parallel()
	values := map[string]any{
		"ms": 21600000.0, "small": 999999.0, "fraction": 0.00001, "text": "21600000", "exact": int64(1 << 60),
		"a.b": map[string]any{"list": []any{1.0, -1e6}},
	}
	var paths []string
	ReplaceLarge(values, func(path string, number float64) float64 {
		paths = append(paths, path)
		return number + 1
	})
	assert.Equal(t, []string{`a\.b.list[1]`, "ms"}, paths)
	assert.Equal(t, 21600001.0, values["ms"])
}
