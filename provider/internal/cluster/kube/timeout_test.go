package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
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
func TestASilentClusterEndsARequestButNotAWatchOrALog(t *testing.T) {
	t.Parallel()
	const never = 24 * time.Hour
	for name, c := range map[string]struct {
		path       string
		request    slow
		want       error
		wantedTime time.Duration
	}{
		"slow webhook":            {"/", slow{delay: time.Minute}, nil, time.Minute},
		"silent":                  {"/", slow{delay: never}, errSilent, 90 * time.Second},
		"silent halfway":          {"/", slow{never, true}, errSilent, 90 * time.Second},
		"watch that never begins": {"/?watch=true", slow{delay: never}, errSilent, 90 * time.Second},
		"quiet watch":             {"/?watch=true", slow{time.Hour, true}, nil, time.Hour},
		"quiet log":               {"/pods/a/log", slow{time.Hour, true}, nil, time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.path, nil)
			require.NoError(t, err)
			response, err := retrying{timed{c.request}}.RoundTrip(request)
			if err == nil {
				defer response.Body.Close()
				_, err = io.ReadAll(response.Body)
			}
			assert.ErrorIs(t, err, c.want, name)
			assert.Equal(t, c.wantedTime, time.Since(began), name)
		})
	}
}

// hanging answers a number of requests for the version, and nothing else.
type hanging struct{ versions atomic.Int32 }

func (h *hanging) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path != "/version" || h.versions.Add(-1) < 0 {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"gitVersion": "v1.34.0"}`))}, nil
}

func TestAClusterWhoseDiscoveryHangsIsUnreachableOnlyIfAllElseDoes(t *testing.T) {
	t.Parallel()
	for versions, isUnreachable := range map[int32]bool{1: true, 2: false} {
		synctest.Test(t, func(t *testing.T) {
			cluster := &hanging{}
			cluster.versions.Store(versions)
			_, err := Connect(t.Context(), &Target{config: &rest.Config{Host: "http://127.0.0.1:1", Transport: cluster}})
			require.Error(t, err)
			assert.Equal(t, isUnreachable, errors.Is(err, ErrUnreachable), err)
		})
	}
}
