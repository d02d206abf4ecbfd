package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/execplugin"
)

// browser is a credential plugin behind client-go's cache, on a fake clock. Its tokens count its logins.
type browser struct {
	t     *testing.T
	takes time.Duration
	// failsFrom is the first login that fails, if any does.
	failsFrom int
	logins    int
	token     string
}

func (b *browser) logIn() error {
	b.logins++
	if err := Sleep(b.t.Context(), b.takes); err != nil || b.failsFrom > 0 && b.logins >= b.failsFrom {
		return errors.New("getting credentials: exit code 1")
	}
	b.token = fmt.Sprint(b.logins)
	return nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (b *browser) authenticate(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if b.token == "" {
			if err := b.logIn(); err != nil {
				return nil, err
			}
		}
		response, err := transport.NewBearerAuthRoundTripper(b.token, next).RoundTrip(request)
		if response.StatusCode == http.StatusUnauthorized {
			_ = b.logIn()
		}
		return response, err
	})
}

// config has a token, so that client-go adds no wrapper of its own to the browser's.
func (b *browser) config(cluster handled) *rest.Config {
	return &rest.Config{
		Host: "http://cluster.test", Transport: cluster, WrapTransport: b.authenticate, BearerToken: "unused",
		ExecProvider: &clientcmdapi.ExecConfig{Command: "browser-login", APIVersion: "client.authentication.k8s.io/v1"},
	}
}

func (b *browser) before(cluster handled) http.RoundTripper {
	transport, err := newTransport(b.config(cluster), nil)
	require.NoError(b.t, err)
	return transport
}

func TestALoginIsNotTimedAsTheNetworkIs(t *testing.T) {
	t.Parallel()
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	var throttled atomic.Bool
	busy := func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") == "":
			silent(w, r)
		case throttled.Swap(true):
			oneGroup(w, r)
		default:
			answer(http.StatusTooManyRequests, "", "Retry-After", "60")(w, r)
		}
	}
	const login = 45 * time.Second
	const unreachable = "^the cluster is unreachable"
	for name, c := range map[string]struct {
		plugin  browser
		cluster handled
		takes   time.Duration
		want    string
	}{
		"slow":                                {browser{takes: login}, oneGroup, login, ""},
		"a silent cluster":                    {browser{takes: 15 * time.Second}, silent, 15*time.Second + probeTimeout, unreachable},
		"no network, and a plugin that fails": {browser{failsFrom: 1}, silent, probeTimeout, unreachable},
		"no network, and one that hangs":      {browser{takes: time.Hour}, silent, 30 * time.Second, unreachable},
		"a busy cluster":                      {browser{}, busy, time.Minute, ""},
		"a refusal":                           {browser{takes: login}, handled(answer(http.StatusUnauthorized, "")), login, "rejected the kubeconfig's credentials"},
		"a failure":                           {browser{takes: login, failsFrom: 1}, oneGroup, login, "^logging in .* plugin browser-login failed: exit code 1"},
		"one without an end":                  {browser{takes: time.Hour}, oneGroup, 5 * time.Minute, "^logging in .* plugin browser-login did not finish its login in 5m0s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			c.plugin.t = t
			_, err := Connect(t.Context(), TargetOf(c.plugin.config(c.cluster)))
			assert.Equal(t, c.takes, time.Since(began), name)
			if c.want == "" {
				assert.NoError(t, err, name)
			} else if assert.Error(t, err, name) {
				assert.Regexp(t, c.want, err.Error(), name)
			}
			// A login that has not ended goes on in the background.
			synctest.Wait()
			assert.Equal(t, 1, c.plugin.logins, name)
		})
	}
}

func TestAFailedLoginIsBlamedOnlyOnANetworkThatIsDown(t *testing.T) {
	t.Parallel()
	dialing := func(ip net.IP) error {
		return &net.OpError{Op: "dial", Addr: &net.TCPAddr{IP: ip}, Err: assert.AnError}
	}
	for name, c := range map[string]struct{ fault, want error }{
		"no DNS":             {&net.OpError{Op: "dial", Err: &net.DNSError{}}, ErrUnreachable},
		"no route":           {dialing(net.IPv4(192, 0, 2, 1)), ErrUnreachable},
		"none to a proxy":    {&net.OpError{Op: "proxyconnect", Err: dialing(net.IPv4(192, 0, 2, 1))}, ErrUnreachable},
		"a tunnel to be":     {dialing(net.IPv6loopback), execplugin.ErrLogin},
		"no certificate yet": {&net.OpError{Op: "remote error", Err: assert.AnError}, execplugin.ErrLogin},
	} {
		config := (&browser{t: t, failsFrom: 1}).config(nil)
		config.Transport = roundTripper(func(*http.Request) (*http.Response, error) { return nil, c.fault })
		_, err := Connect(t.Context(), TargetOf(config))
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestRequestsShareOneLoginWhenATokenExpires(t *testing.T) {
	t.Parallel()
	for failsFrom, want := range map[int]error{0: nil, 2: execplugin.ErrLogin} {
		synctest.Test(t, func(t *testing.T) {
			plugin := &browser{t: t, takes: 45 * time.Second, failsFrom: failsFrom}
			var expired atomic.Bool
			cluster := plugin.before(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				assert.Equal(t, "payload", string(body))
				_ = Sleep(r.Context(), time.Second)
				if expired.Load() && r.Header.Get("Authorization") == "Bearer 1" {
					w.WriteHeader(http.StatusUnauthorized)
				}
			})
			many := func() error {
				return Each(t.Context(), make([]int, 10), func(int, int) error {
					ctx, cancel := WithTimeout(t.Context(), probeTimeout)
					defer cancel()
					return send(ctx, cluster, http.MethodPut)
				})
			}
			require.NoError(t, many())
			expired.Store(true)
			assert.ErrorIs(t, many(), want)
			assert.Equal(t, 2, plugin.logins)
		})
	}
}

func TestACallerThatStopsLeavesItsLoginToTheNext(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		plugin := &browser{t: t, takes: 45 * time.Second}
		cluster := plugin.before(oneGroup)
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, send(impatient, cluster, http.MethodGet), context.DeadlineExceeded)
		assert.NoError(t, send(t.Context(), cluster, http.MethodGet))
		assert.Equal(t, 1, plugin.logins)
	})
}

func TestWhatAPluginPrintsIsNeverQuoted(t *testing.T) {
	t.Parallel()
	cluster := httptest.NewServer(http.HandlerFunc(oneGroup))
	defer cluster.Close()
	for _, output := range []string{
		"s3cret", "*s3cret", "{{token: s3cret}}", `{"token": "s3cret"}`, `{"kind": "ExecCredential", "status": {"token": "s3cret"}}`,
		`{"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": "s3cret", "expirationTimestamp": "s3cret"}}`,
	} {
		_, err := Connect(t.Context(), TargetOf(&rest.Config{Host: cluster.URL, ExecProvider: &clientcmdapi.ExecConfig{
			Command: "echo", Args: []string{output}, APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		}}))
		if assert.ErrorIs(t, err, execplugin.ErrLogin, output) {
			assert.NotContains(t, err.Error(), "s3cret")
		}
	}
}
