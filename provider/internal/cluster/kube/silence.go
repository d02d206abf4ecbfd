package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/client-go/rest"
)

var (
	// errSilent is not ErrUnreachable, which may drop a release from the stack: this cluster was there a moment ago.
	errSilent   = errors.New("the cluster has stopped answering")
	errNoAnswer = fmt.Errorf("the cluster did not answer this request in %.0fs", longestRequest.Seconds())
)

const (
	// An API server gives up on a request after a minute.
	longestRequest = 90 * time.Second
	// For this long after a cluster was found silent, requests fail at once, so that tidying up costs no further wait.
	silenceRemembered = 10 * time.Second
)

// patience is how long a request waits before the cluster is probed, and how long the probe then waits.
type patience struct{ request, probe time.Duration }

var (
	whileConnecting = patience{time.Second, probeTimeout - time.Second}
	onceConnected   = patience{5 * time.Second, 15 * time.Second}
)

type connectingKey struct{}

func connecting(ctx context.Context) context.Context {
	return context.WithValue(ctx, connectingKey{}, true)
}

// pulse tells a slow request from a silent cluster. A webhook or a long list may rightly take most of a minute, so
// while a request waits, the cluster is asked something that it can answer at once.
type pulse struct {
	// probe returns when anything comes back, be it a refusal, or when its context ends.
	probe    func(context.Context)
	probing  singleflight.Group
	answers  atomic.Int64
	silentAt atomic.Pointer[time.Time]
}

func newPulse(config *rest.Config) (*pulse, error) {
	// The probe has no credentials, which may be slow to get, and its own connections, since only the request's may be dead.
	anonymous := rest.AnonymousClientConfig(config)
	anonymous.Dial = (&net.Dialer{}).DialContext
	server, _, err := rest.DefaultServerUrlFor(anonymous)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(http.MethodGet, server.JoinPath("api").String(), nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	transport, err := rest.TransportFor(anonymous)
	return &pulse{probe: func(ctx context.Context) {
		for ctx.Err() == nil {
			response, err := transport.RoundTrip(request.Clone(ctx))
			if err == nil {
				_ = response.Body.Close()
			}
			// A TLS handshake has a shorter timeout of its own.
			if timeout := net.Error(nil); !errors.As(err, &timeout) || !timeout.Timeout() {
				return
			}
		}
	}}, err
}

// isSilent probes the cluster. Requests that ask at the same time share a probe.
func (p *pulse) isSilent(timeout time.Duration) bool {
	silent, _, _ := p.probing.Do("", func() (any, error) {
		before := p.answers.Load()
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		p.probe(ctx)
		silent := ctx.Err() != nil && p.answers.Load() == before
		if silent {
			p.silentAt.Store(new(time.Now()))
		}
		return silent, nil
	})
	return silent == true
}

// guard cancels a request once the cluster is silent. It returns when the request is over.
func (p *pulse) guard(ctx context.Context, over <-chan struct{}, cancel context.CancelCauseFunc) {
	limit := onceConnected
	if ctx.Value(connectingKey{}) != nil {
		limit = whileConnecting
	}
	overdue := time.AfterFunc(longestRequest, func() { cancel(errNoAnswer) })
	defer overdue.Stop()
	for {
		select {
		case <-over:
			return
		case <-ctx.Done():
			return
		case <-time.After(limit.request):
		}
		if p.isSilent(limit.probe) {
			cancel(fmt.Errorf("%w for %s", errSilent, limit.request+limit.probe))
		}
	}
}

func (p *pulse) watch(next http.RoundTripper) http.RoundTripper { return watched{p, next} }

type watched struct {
	*pulse
	next http.RoundTripper
}

func (w watched) RoundTrip(request *http.Request) (*http.Response, error) {
	if at := w.silentAt.Load(); at != nil && time.Since(*at) < silenceRemembered {
		return nil, errSilent
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	begun := make(chan struct{})
	go w.guard(ctx, begun, cancel)
	response, err := w.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		err = silenceOr(ctx, err)
		cancel(nil)
		return nil, err
	}
	w.answers.Add(1)
	if isStream(request) {
		// It may rightly say nothing from here on.
		close(begun)
	}
	response.Body = watchedBody{response.Body, ctx, cancel}
	return response, nil
}

// silenceOr says why a request was cancelled, which HTTP/2 doesn't pass on.
func silenceOr(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); errors.Is(cause, errSilent) || errors.Is(cause, errNoAnswer) {
		return cause
	}
	return err
}

type watchedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (b watchedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = silenceOr(b.ctx, err)
	}
	return n, err
}

func (b watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
