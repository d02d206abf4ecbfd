package kube

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slow answers after a delay, or sends its headers at once and its body after the delay.
type slow struct {
	delay  time.Duration
	inBody bool
}

func (s slow) RoundTrip(request *http.Request) (*http.Response, error) {
	if !s.inBody && Sleep(request.Context(), s.delay) != nil {
		return nil, context.Canceled
	}
	body, sender := io.Pipe()
	go func() {
		if s.inBody && Sleep(request.Context(), s.delay) != nil {
			sender.CloseWithError(context.Canceled)
		}
		_ = sender.Close()
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

// This runs on a fake clock.
func TestASilentClusterEndsARequestAndASlowOneDoesNot(t *testing.T) {
	t.Parallel()
	const never = 24 * time.Hour
	for name, c := range map[string]struct {
		path       string
		request    slow
		probe      time.Duration
		want       error
		wantedTime time.Duration
	}{
		"slow webhook":       {"/", slow{delay: time.Minute}, 0, nil, time.Minute},
		"busy cluster":       {"/", slow{delay: time.Minute}, 14 * time.Second, nil, time.Minute},
		"silent":             {"/", slow{delay: never}, never, errSilent, 20 * time.Second},
		"silent halfway":     {"/", slow{never, true}, never, errSilent, 20 * time.Second},
		"silent, connecting": {"/connecting", slow{delay: never}, never, errSilent, 5 * time.Second},
		"one lost request":   {"/", slow{delay: never}, 0, errNoAnswer, 90 * time.Second},
		"quiet watch":        {"/?watch=true", slow{time.Hour, true}, never, nil, time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, began := t.Context(), time.Now()
			if strings.Contains(c.path, "connecting") {
				ctx = connecting(ctx)
			}
			transport := retrying{(&pulse{probe: func(ctx context.Context) { _ = Sleep(ctx, c.probe) }}).watch(c.request)}
			get := func() error {
				request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.path, nil)
				require.NoError(t, err)
				response, err := transport.RoundTrip(request)
				if err == nil {
					defer response.Body.Close()
					_, err = io.ReadAll(response.Body)
				}
				return err
			}
			assert.ErrorIs(t, get(), c.want, name)
			if c.want == errSilent { //nolint:errorlint // It is the table's own value.
				assert.ErrorIs(t, get(), errSilent, name)
			}
			assert.Equal(t, c.wantedTime, time.Since(began), name)
			// The last probe must end before the bubble does.
			_ = Sleep(t.Context(), time.Minute)
		})
	}
}
