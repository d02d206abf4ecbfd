package render

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The sizes up to which a heap grows freely.
const (
	ProviderRoom = 88 << 20
	workerRoom   = 40 << 20
)

// PaceCollector lets the heap grow to room before garbage is collected, and past that by a small share at a time, unless GOGC
// says otherwise. Go's own pace spends most on a small heap, and leaves a large one a slack that adds up over several processes.
func PaceCollector(room uint64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growth(live[0].Value.Uint64(), room))
	// The next collection finds this object unused.
	runtime.AddCleanup(new([64]byte), PaceCollector, room)
}

// growth is the percentage by which a heap may grow. Go takes a smaller heap than 4 MiB for one of that size.
func growth(live, room uint64) int {
	const least, most, smallest = 35, 400, 4 << 20
	return min(max(int(100*room/max(live, smallest))-100, least), most) //nolint:gosec // The quotient is small.
}
