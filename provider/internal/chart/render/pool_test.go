package render

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPoolAtItsLimitServesOnlyARenderThatOthersWaitFor(t *testing.T) {
	t.Parallel()
	p := newPool(1, 2)
	isRefused := func(ctx context.Context) {
		// This is long enough for a pool below its limit to grow.
		ctx, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
		defer cancel()
		_, err := p.take(ctx)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	}
	first, err := p.take(t.Context())
	require.NoError(t, err)
	isRefused(t.Context())

	second, err := p.take(Awaited(t.Context()))
	require.NoError(t, err)
	isRefused(Awaited(t.Context()))

	p.end(first)
	p.put(second)
	again, err := p.take(t.Context())
	require.NoError(t, err)
	assert.Same(t, second, again)
	p.end(again)
}
