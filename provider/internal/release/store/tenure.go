package store

import (
	"context"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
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

func (t *tenure) left() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Until(t.until)
}

func (t *tenure) end(lost error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	t.lost = lost
}

// await holds a write back until the lock is known to be ours, and fails it if the lock is lost.
// Whoever gives a lock up early means to go on without it.
func (t *tenure) await(ctx context.Context) error {
	for {
		if known, lost := t.verdict(); known {
			return lost
		}
		if err := kube.Sleep(ctx, lookEvery/5); err != nil {
			return err
		}
	}
}

func (t *tenure) verdict() (known bool, lost error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ended || time.Now().Before(t.until), t.lost
}
