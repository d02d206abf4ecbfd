package memo

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func one() (int, error) { return 1, nil }

func TestAFailureIsKeptUnlessItsCallerWasCancelled(t *testing.T) {
	var m Cancellable[int]
	_, _ = m.Try(t.Context(), "failed", func() (int, error) { return 0, assert.AnError })
	_, err := m.Try(t.Context(), "failed", one)
	require.ErrorIs(t, err, assert.AnError)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = m.Try(ctx, "cancelled", func() (int, error) {
		cancel()
		return 0, assert.AnError
	})
	require.ErrorIs(t, err, context.Canceled)
	value, err := m.Try(t.Context(), "cancelled", one)
	require.NoError(t, err)
	assert.Equal(t, 1, value)
}
