package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// A Guard says for how much longer writes may be made. While no time is left they wait, and an error fails them.
type Guard func() (left time.Duration, err error)

// WithGuard asks a guard just before each write of a context leaves, and so again after throttling or a login.
// A write that is still unanswered when the time is up is called back, since a busy server may not have begun it, and is sent again later.
func WithGuard(ctx context.Context, guard Guard) context.Context {
	return context.WithValue(ctx, guardKey{}, guard)
}

type guardKey struct{}

const askGuardEvery = 100 * time.Millisecond

var (
	errNotSent    = errors.New("not sent")
	errCalledBack = errors.New("the cluster did not answer before the lock had to be renewed")
)

type guarded struct{ next http.RoundTripper }

func (g guarded) RoundTrip(request *http.Request) (*http.Response, error) {
	guard, _ := request.Context().Value(guardKey{}).(Guard)
	if guard == nil || request.Method == http.MethodGet {
		return g.next.RoundTrip(request)
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	if err := offTheClock(ctx, func() error { return guard.awaitLeave(ctx) }); err != nil {
		return nil, fmt.Errorf("%w, since %w", errNotSent, err)
	}
	go func() {
		guard.awaitEnd(ctx)
		cancel(errCalledBack)
	}()
	response, err := g.next.RoundTrip(request.WithContext(ctx))
	if err != nil && errors.Is(context.Cause(ctx), errCalledBack) {
		// HTTP/2 doesn't pass on why a request was cancelled.
		return nil, errCalledBack
	}
	return response, err
}

// awaitLeave returns once a write may be made.
func (g Guard) awaitLeave(ctx context.Context) error {
	for {
		if left, err := g(); err != nil || left > 0 {
			return err
		}
		if err := Sleep(ctx, askGuardEvery); err != nil {
			return err
		}
	}
}

// awaitEnd returns once no write may be made, or ctx has ended.
func (g Guard) awaitEnd(ctx context.Context) {
	for {
		left, err := g()
		isOver := err != nil || left <= 0
		if isOver || Sleep(ctx, left) != nil {
			return
		}
	}
}
