package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// WithGuard makes each write of a context call guard just before it leaves, and so again after throttling or a login.
// The guard may hold the write back, or fail it.
func WithGuard(ctx context.Context, guard func(context.Context) error) context.Context {
	return context.WithValue(ctx, guardKey{}, guard)
}

type guardKey struct{}

var errNotSent = errors.New("not sent")

type guarded struct{ next http.RoundTripper }

func (g guarded) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	guard, _ := ctx.Value(guardKey{}).(func(context.Context) error)
	if guard != nil && request.Method != http.MethodGet {
		if err := offTheClock(ctx, func() error { return guard(ctx) }); err != nil {
			return nil, fmt.Errorf("%w, since %w", errNotSent, err)
		}
	}
	return g.next.RoundTrip(request)
}
