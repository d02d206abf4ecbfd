package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// handled is a cluster without a socket, for a fake clock.
type handled http.HandlerFunc

func (h handled) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, request)
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.GotFirstResponseByte != nil {
		trace.GotFirstResponseByte()
	}
	return recorder.Result(), request.Context().Err()
}

// oneGroup is a cluster that lists its APIs group by group.
func oneGroup(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, map[string]string{
		"/version":     `{"gitVersion": "v1.29.4"}`,
		"/api":         `{"versions": []}`,
		"/apis":        `{"groups": [{"name": "a.b", "versions": [{"groupVersion": "a.b/v1", "version": "v1"}]}]}`,
		"/apis/a.b/v1": `{"groupVersion": "a.b/v1", "resources": [{"name": "widgets", "kind": "Widget"}]}`,
	}[r.URL.Path])
}

func TestThrottlingOnlyDelaysAConnection(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		path, retryAfter string
		lasts, takes     time.Duration
		want             error
	}{
		"longer than the probe":    {"/version", "8", time.Second, 8 * time.Second, nil},
		"longer than a request":    {"/version", "120", time.Second, 2 * time.Minute, nil},
		"until a date":             {"/version", "Sat, 01 Jan 2000 00:00:30 GMT", time.Second, 30 * time.Second, nil},
		"a burst":                  {"/apis", "5", 3 * time.Minute, 3 * time.Minute, nil},
		"a burst without a header": {"/apis", "", 3 * time.Minute, 3 * time.Minute, nil},
		"one group":                {"/apis/a.b/v1", "1", 3 * time.Minute, 3 * time.Minute, nil},
		"for ever":                 {"/version", "60", time.Hour, throttleTimeout, errThrottled},
		"one group for ever":       {"/apis/a.b/v1", "3600", time.Hour, 0, errThrottled},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			cluster := handled(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == c.path && time.Since(began) < c.lasts {
					answer(http.StatusTooManyRequests, "", "Retry-After", c.retryAfter)(w, r)
				} else {
					oneGroup(w, r)
				}
			})
			client, err := Connect(t.Context(), TargetOf(&rest.Config{Host: "http://cluster.test", Transport: cluster}))
			assert.InDelta(t, c.takes.Seconds(), time.Since(began).Seconds(), 5, name)
			assert.NotErrorIs(t, err, ErrUnreachable, name)
			if assert.ErrorIs(t, err, c.want, name) && err == nil {
				assert.True(t, client.discovery.latest.Load().Serves("a.b/v1/Widget"), name)
			}
		})
	}
}

func TestA429ForAWebhookThatIsDownIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	cluster := handled(answer(http.StatusTooManyRequests, "storage is (re)initializing: conversion webhook for a.b/v1 failed", "Retry-After", "3600"))
	response, err := throttled{cluster}.RoundTrip(httptest.NewRequest(http.MethodGet, "/", nil).WithContext(t.Context()))
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusTooManyRequests, response.StatusCode)
}

func TestATimeoutCountsOnlyTheTimeOnTheClock(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		outer, cancel := WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		inner, cancel := WithTimeout(outer, time.Hour)
		defer cancel()
		require.NoError(t, Sleep(inner, 2*time.Second))
		require.NoError(t, Each(inner, []time.Duration{time.Second, time.Minute}, func(_ int, wait time.Duration) error {
			return offTheClock(inner, func() error { return Sleep(inner, wait) })
		}))
		assert.ErrorIs(t, Sleep(inner, time.Hour), context.DeadlineExceeded)
		assert.Equal(t, time.Minute+5*time.Second, time.Since(began))
	})
}

func TestAGuardIsAskedBeforeEachAttemptAtAWrite(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		var throttled atomic.Bool
		transport, err := newTransport(&rest.Config{Transport: handled(func(w http.ResponseWriter, r *http.Request) {
			// The guard is also asked while a write is under way, and is to allow this one.
			synctest.Wait()
			sent = append(sent, r.Method)
			if !throttled.Swap(true) {
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})}, nil)
		require.NoError(t, err)
		ctx := WithGuard(t.Context(), func() (time.Duration, error) {
			if throttled.Load() {
				return 0, assert.AnError
			}
			return time.Hour, nil
		})
		assert.ErrorIs(t, send(ctx, transport, http.MethodPut), assert.AnError)
		assert.NoError(t, send(ctx, transport, http.MethodGet))
		assert.Equal(t, []string{http.MethodPut, http.MethodGet}, sent)
	})
}

// send fails unless the answer is 200.
func send(ctx context.Context, transport http.RoundTripper, method string) error {
	request, err := http.NewRequestWithContext(ctx, method, "http://cluster.test/", strings.NewReader("payload"))
	if err != nil {
		return err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}
