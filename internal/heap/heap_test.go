package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheLimitFollowsWhatIsLive(t *testing.T) {
	t.Setenv("GOGC", "")
	const budget, most = 32 << 20, 100 << 20
	Pace(budget, most)
	becomes := func(low, high int64) {
		t.Helper()
		assert.Eventually(t, func() bool {
			runtime.GC()
			limit := debug.SetMemoryLimit(-1)
			return low <= limit && limit <= high
		}, time.Minute, time.Millisecond)
	}
	becomes(budget, budget)
	held := make([]byte, 40<<20)
	becomes(80<<20, most-1)
	more := make([]byte, 40<<20)
	becomes(most, most)
	runtime.KeepAlive(held)
	runtime.KeepAlive(more)
	becomes(budget, budget)

	release := make(chan struct{})
	for range 600 {
		go waitWithDeepStack(release)
	}
	becomes(70<<20, most)
	close(release)
	becomes(budget, budget)
}

// waitWithDeepStack has a stack of 64 KiB.
func waitWithDeepStack(release <-chan struct{}) {
	var frame [40 << 10]byte
	<-release
	runtime.KeepAlive(&frame)
}
