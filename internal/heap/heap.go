// Package heap paces the garbage collector.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Pace lets garbage fill a budget, in bytes, since Go would collect a small heap more often than it is worth. A process that
// needs more may take twice what is live, with the runtime's own memory and free pages counted in. GOGC turns this off.
//
// The limit that it gives the runtime stays within most, and within GOMEMLIMIT.
func Pace(budget, most int64) {
	most = min(most, debug.SetMemoryLimit(-1))
	debug.SetMemoryLimit(most)
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(400)
	afterEachCollection(func() { debug.SetMemoryLimit(limitFor(live(), budget, most)) })
}

// limitFor leaves room above what is live, since the collector would run without a pause under a fixed limit that is too low.
func limitFor(live, budget, most int64) int64 { return min(max(budget, 2*live), most) }

// live counts the goroutines' stacks, since the limit does.
func live() int64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// afterEachCollection also calls do at once.
func afterEachCollection(do func()) {
	do()
	// Nothing refers to this object, so the next collection frees it. One without a pointer might share a block with others.
	runtime.AddCleanup(new(*byte), afterEachCollection, do)
}
