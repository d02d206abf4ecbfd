package log

import (
	"context"
	"sync"
)

// hold keeps messages as they were given, so that they are cleaned only when they go out.
type hold struct {
	// outer may be held too.
	outer    context.Context
	mu       sync.Mutex
	released bool
	waiting  []func()
}

type holdKey struct{}

// Hold keeps back the messages of held until release is called, for work that runs while secrets are still being found.
func Hold(ctx context.Context) (held context.Context, release func()) {
	h := &hold{outer: ctx}
	return context.WithValue(ctx, holdKey{}, h), func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, deliver := range h.waiting {
			unlessHeld(ctx, deliver)
		}
		h.released, h.waiting = true, nil
	}
}

func unlessHeld(ctx context.Context, deliver func()) {
	h, ok := ctx.Value(holdKey{}).(*hold)
	if !ok {
		deliver()
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.released {
		unlessHeld(h.outer, deliver)
	} else {
		h.waiting = append(h.waiting, deliver)
	}
}
