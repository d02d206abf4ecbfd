// Package faultproxy stands between a client and a test cluster's API server. It counts requests, makes some of them
// fail, and lets a test act at an exact request.
package faultproxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// Request describes a request that has reached the proxy.
type Request struct {
	// N counts all requests from 1. Write counts the writes from 1, and is 0 for a read.
	N, Write     int
	Method, Path string
	Watch        bool
	// Drawn is the random fault that the request gets unless an interceptor overrides it.
	Drawn Fault
}

// Counts are the totals since the proxy started or was Reset.
type Counts struct {
	Requests, Writes, Watches int
	Faults                    map[Fault]int
}

// Proxy is a running proxy. It speaks HTTP/1.1, so a dropped connection costs exactly one request.
type Proxy struct {
	// Kubeconfig is the text of an administrator's kubeconfig that goes through the proxy.
	Kubeconfig string

	upstream *httputil.ReverseProxy
	server   *http.Server

	mu        sync.Mutex
	faults    Faults
	intercept func(Request) Fault
	counts    Counts
}

// New starts a proxy that forwards everything faithfully until told otherwise. It stops when the test ends.
func New(t testing.TB, c *cluster.Cluster) *Proxy {
	t.Helper()
	target, err := url.Parse(c.URL)
	require.NoError(t, err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(c.Config))
	require.NoError(t, err)
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{upstream: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport, ErrorLog: quiet,
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
	p.Reset()

	server := httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	server.TLS, server.Config.ErrorLog = c.ServerTLS(), quiet
	server.StartTLS()
	p.server = server.Config // server.Close would wait for open watches
	t.Cleanup(p.Stop)
	p.Kubeconfig = c.KubeconfigAt(server.URL)
	return p
}

// Stop closes the proxy's port and connections, so that the cluster is unreachable through it.
func (p *Proxy) Stop() { _ = p.server.Close() }

// Inject sets the random faults for later requests.
func (p *Proxy) Inject(faults Faults) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = faults
}

// Intercept calls decide for each later request, on the request's own goroutine and before forwarding it. A result
// other than None overrides the random faults. It replaces any earlier Intercept, AtRequest or AtWrite.
func (p *Proxy) Intercept(decide func(Request) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = decide
}

// AtRequest calls act when the nth request arrives, and then gives that request the fault. With DropAfter the request
// takes effect even if act kills the client; with DropBefore it never does.
func (p *Proxy) AtRequest(n int, fault Fault, act func()) {
	p.when(func(r Request) bool { return r.N == n }, fault, act)
}

// AtWrite is AtRequest for the nth write.
func (p *Proxy) AtWrite(n int, fault Fault, act func()) {
	p.when(func(r Request) bool { return r.Write == n }, fault, act)
}

func (p *Proxy) when(matches func(Request) bool, fault Fault, act func()) {
	p.Intercept(func(r Request) Fault {
		if !matches(r) {
			return None
		}
		act()
		return fault
	})
}

// Counts returns the totals so far.
func (p *Proxy) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	counts := p.counts
	counts.Faults = maps.Clone(counts.Faults)
	return counts
}

// Reset ends all faults and interception, and counts from zero again.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults, p.counts = Faults{}, Counts{Faults: map[Fault]int{}}
	p.intercept = func(Request) Fault { return None }
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	// Read first: an interceptor may kill the client while it is still sending.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	fault, lifetime := p.admit(r)
	switch fault {
	case None:
		p.upstream.ServeHTTP(w, r)
		return
	case Throttle, LongThrottle:
		w.Header().Set("Retry-After", map[Fault]string{Throttle: "1", LongThrottle: "8"}[fault])
		refuse(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests)
		return
	case ServerError:
		refuse(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
		return
	case Forbidden:
		refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden)
		return
	case Unauthorized:
		refuse(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized)
		return
	case DropAfter:
		p.upstream.ServeHTTP(httptest.NewRecorder(), r.WithContext(context.WithoutCancel(r.Context())))
	case CutWatch:
		ctx, cancel := context.WithTimeout(r.Context(), lifetime)
		defer cancel()
		p.upstream.ServeHTTP(w, r.WithContext(ctx))
	case DropBefore:
	}
	panic(http.ErrAbortHandler) // closes the connection
}

// admit counts a request and decides its fate.
func (p *Proxy) admit(r *http.Request) (Fault, time.Duration) {
	watch := r.URL.Query().Get("watch")
	request := Request{Method: r.Method, Path: r.URL.Path, Watch: watch == "true" || watch == "1"}

	p.mu.Lock()
	p.counts.Requests++
	request.N = p.counts.Requests
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		p.counts.Writes++
		request.Write = p.counts.Writes
	}
	if request.Watch {
		p.counts.Watches++
	}
	fault, lifetime := p.faults.draw(request.N, request.Watch)
	intercept := p.intercept
	p.mu.Unlock()

	request.Drawn = fault
	fault = cmp.Or(intercept(request), fault)
	switch {
	case fault == DropAfter && request.Watch: // a watch has no last byte to lose
		fault = CutWatch
	case fault == None, fault == CutWatch && !request.Watch:
		return None, 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Faults[fault]++
	return fault, lifetime
}

func refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: "injected by the fault proxy",
	})
}
