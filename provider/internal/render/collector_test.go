package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHeapGrowsIntoItsRoomAndThenSlowly(t *testing.T) {
	t.Parallel()
	for live, percent := range map[uint64]int{0: 400, 10 << 20: 400, 25 << 20: 300, 50 << 20: 100, 90 << 20: 35, 4 << 30: 35} {
		assert.Equal(t, percent, growth(live, 100<<20), live)
	}
}
