package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Ten attempts span about fifteen seconds, enough for an API server to restart behind a load balancer.
const (
	attempts   = 10
	firstDelay = 50 * time.Millisecond
	lastDelay  = 4 * time.Second
)

// retrying repeats requests that hit a server fault or lost their connection.
// A repeated write may already have happened, so callers accept AlreadyExists and NotFound where that can be so.
type retrying struct{ next http.RoundTripper }

type noRedialKey struct{}

func withoutRedial(ctx context.Context) context.Context {
	return context.WithValue(ctx, noRedialKey{}, true)
}

func (r retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	for attempt, delay := 1, firstDelay; ; attempt, delay = attempt+1, min(2*delay, lastDelay) {
		response, again, err := r.try(request)
		if !again || attempt == attempts || !isRepeatable(request) || Sleep(ctx, wait.Jitter(delay, 0.2)) != nil {
			return response, err
		}
		if request, err = rewound(request); err != nil {
			return nil, err
		}
	}
}

func (r retrying) try(request *http.Request) (response *http.Response, again bool, err error) {
	response, err = r.next.RoundTrip(request)
	if err != nil {
		return nil, transient(request.Context(), err), err
	}
	if isStream(request) {
		return response, false, nil
	}
	// Reading the body here lets a connection that drops halfway be retried as well.
	body, err := buffer(response)
	if err != nil {
		return nil, transient(request.Context(), err), err
	}
	if response.StatusCode < http.StatusInternalServerError || apiServiceDown(request, response) {
		return response, false, nil
	}
	return response, !webhookDown(string(body)), nil
}

var logPath = regexp.MustCompile(`/pods/[^/]+/log$`)

// isStream reports a watch or a log, whose reader copes with faults.
func isStream(request *http.Request) bool {
	return request.URL.Query().Has("watch") || logPath.MatchString(request.URL.Path)
}

// isFinal reports an error that comes at the end of a wait of its own.
func isFinal(err error) bool {
	return errors.Is(err, errSilent) || errors.Is(err, errThrottled) || errors.Is(err, errNotSent) || isLoginFailure(err)
}

func transient(ctx context.Context, err error) bool {
	var certificate *tls.CertificateVerificationError
	var network *net.OpError
	switch {
	case isFinal(err):
		return false
	case errors.As(err, &certificate):
		return false
	case errors.As(err, &network) && network.Op == "remote error":
		return false
	case network != nil && (network.Op == "dial" || network.Op == "proxyconnect"):
		return ctx.Value(noRedialKey{}) == nil
	}
	return true
}

// WebhookDown reports whether a request failed because an admission or conversion webhook did not answer.
func WebhookDown(err error) bool { return err != nil && webhookDown(err.Error()) }

func webhookDown(message string) bool {
	return strings.Contains(message, "failed calling webhook") || strings.Contains(message, "conversion webhook for")
}

// Sleep waits for d, or returns why ctx ended.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

type discoveringKey struct{}

func discovering(ctx context.Context) context.Context {
	return context.WithValue(ctx, discoveringKey{}, true)
}

func isDiscovery(request *http.Request) bool { return request.Context().Value(discoveringKey{}) != nil }

var groupVersionPath = regexp.MustCompile(`/apis/[^/]+/[^/]+$`)

// apiServiceDown reports the answer that a cluster gives for a group whose APIService is not available. Asking again
// would hold up every other group. If it is the API server that is down, client-go's second pass waits for it at /api.
func apiServiceDown(request *http.Request, response *http.Response) bool {
	return response.StatusCode == http.StatusServiceUnavailable && isDiscovery(request) && groupVersionPath.MatchString(request.URL.Path)
}
