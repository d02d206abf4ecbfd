package memo

import (
	"context"
	"sync"
)

// Cancellable is a Map for slow work, such as a download: a caller can stop waiting, and its cancellation fails no other.
// The zero value is ready to use.
type Cancellable[V any] struct{ answers sync.Map }

type answer[V any] struct {
	turn  chan struct{} // a lock that can be waited for with a context
	known bool
	value V
	err   error
}

// Try is as for a Map, but forgets a failure if ctx has ended.
func (m *Cancellable[V]) Try(ctx context.Context, key string, create func() (V, error)) (V, error) {
	var none V
	if err := ctx.Err(); err != nil {
		return none, err
	}
	stored, _ := m.answers.LoadOrStore(key, &answer[V]{turn: make(chan struct{}, 1)})
	a := stored.(*answer[V])
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if !a.known {
		value, err := create()
		if err != nil && ctx.Err() != nil {
			return none, ctx.Err()
		}
		a.known = true
		a.value = value
		a.err = err
	}
	return a.value, a.err
}
