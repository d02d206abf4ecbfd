package source

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
)

// memo computes the answer for each key once, however many goroutines ask. The zero value is ready to use.
type memo[T any] struct{ answers sync.Map }

type answer[T any] struct {
	turn  chan struct{} // a lock that can be waited for with a context
	known bool
	value T
	err   error
}

// get forgets a failure if ctx has ended, so that one caller's cancellation fails no other.
func (m *memo[T]) get(ctx context.Context, key string, compute func() (T, error)) (T, error) {
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	stored, _ := m.answers.LoadOrStore(key, &answer[T]{turn: make(chan struct{}, 1)})
	a := stored.(*answer[T])
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if !a.known {
		value, err := compute()
		if err != nil && ctx.Err() != nil {
			return none, ctx.Err()
		}
		a.known = true
		a.value = value
		a.err = err
	}
	return a.value, a.err
}

// keyOf identifies values that hold no pointers.
func keyOf(parts ...any) string {
	return digestOf(fmt.Appendf(nil, "%#v", parts))
}

func digestOf(data []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
