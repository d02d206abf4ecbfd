package render

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A Pace says how much memory a process may take before it collects garbage.
type Pace struct {
	// room is free to use. Past ceiling, garbage is collected whatever that costs.
	room, ceiling int64
}

var (
	// ProviderPace is that of the plugin's main process.
	ProviderPace = Pace{room: 94 << 20, ceiling: math.MaxInt64}
	// A worker collects its garbage well before that could count against MaxMemory.
	workerPace = Pace{room: 50 << 20, ceiling: MaxMemory * 3 / 4}
)

// Keep paces the collector from now on, unless GOGC or GOMEMLIMIT does. Go's own pace spends most on a small heap, and
// leaves a large one a slack that adds up over several processes.
func (p Pace) Keep() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		debug.SetMemoryLimit(min(p.ceiling, debug.SetMemoryLimit(-1)))
		return
	}
	debug.SetGCPercent(400)
	p.follow()
}

func (p Pace) follow() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(p.limit(int64(live[0].Value.Uint64()))) //nolint:gosec // No heap is that large.
	// The next collection finds this object unused.
	runtime.AddCleanup(new([64]byte), Pace.follow, p)
}

// limit lets a heap that has outgrown its room grow by a small share at a time.
func (p Pace) limit(live int64) int64 {
	// Go counts its stacks and its own tables too.
	const besides = 16 << 20
	return min(max(p.room, live+live*3/10+besides), p.ceiling)
}
