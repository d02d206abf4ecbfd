package kube

import (
	"context"
	"sync"
	"time"
)

// WithTimeout limits how long the cluster may take over the requests of a context. Its clock stands still while one of
// them waits out throttling, a login or a guard, since that says nothing against the network. Each of those has its own limit.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	b := &budget{outer: budgetOf(ctx), left: limit, since: time.Now()}
	b.timer = time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	return context.WithValue(ctx, budgetKey{}, b), func() {
		cancel(nil)
		b.timer.Stop()
	}
}

// ForCleanup is WithTimeout for what must be done even if ctx has ended. From that end the limit covers all waits, so that
// Ctrl-C never waits out throttling or a login.
func ForCleanup(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	cleanup, cancel := WithTimeout(context.WithoutCancel(ctx), limit)
	stop := context.AfterFunc(ctx, func() {
		_ = Sleep(cleanup, limit)
		cancel()
	})
	return cleanup, func() {
		stop()
		cancel()
	}
}

// budget is the clock of a WithTimeout.
type budget struct {
	outer *budget
	timer *time.Timer

	mu sync.Mutex
	// left is what remained when the clock last started, at since.
	left  time.Duration
	since time.Time
	// waiting counts the requests that hold the clock.
	waiting int
}

type budgetKey struct{}

func budgetOf(ctx context.Context) *budget {
	b, _ := ctx.Value(budgetKey{}).(*budget)
	return b
}

// offTheClock runs wait while every WithTimeout around ctx stands still.
func offTheClock(ctx context.Context, wait func() error) error {
	for b := budgetOf(ctx); b != nil; b = b.outer {
		b.pause()
		defer b.resume()
	}
	return wait()
}

func (b *budget) pause() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting++; b.waiting == 1 {
		b.timer.Stop()
		b.left -= time.Since(b.since)
	}
}

func (b *budget) resume() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting--; b.waiting == 0 {
		b.since = time.Now()
		b.timer.Reset(b.left)
	}
}
