package store

import (
	"math"
	"sync"
	"time"
)

// tenure is the time for which nobody else can have begun to write to a release.
type tenure struct {
	mu    sync.Mutex
	until time.Time
	ended bool
	// lost is why it ended, and nil if the lock was given up.
	lost error
}

func (t *tenure) extend(until time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until.After(t.until) {
		t.until = until
	}
}

func (t *tenure) end(lost error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	t.lost = lost
}

// left is the lock's kube.Guard. Whoever gives a lock up early means to go on without it.
func (t *tenure) left() (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return math.MaxInt64, t.lost
	}
	return time.Until(t.until), nil
}
