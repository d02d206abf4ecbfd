package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHeapGrowsIntoItsRoomAndThenSlowlyUpToItsCeiling(t *testing.T) {
	t.Parallel()
	pace := Pace{room: 100 << 20, ceiling: 300 << 20}
	for live, limit := range map[int64]int64{0: 100, 60: 100, 70: 107, 200: 276, 250: 300} {
		assert.Equal(t, limit<<20, pace.limit(live<<20), live)
	}
}
