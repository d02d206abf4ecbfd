package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/execplugin"
)

func answer(code int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) == 2 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func TestOnlyTransientFaultsAreRetriedWithTheSameBody(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		path    string
		first   http.HandlerFunc
		retried bool
	}{
		"server fault":       {"/", answer(500, "etcdserver: leader changed"), true},
		"gateway":            {"/", answer(502, ""), true},
		"throttled":          {"/", answer(429, ""), true},
		"dropped":            {"/", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"dropped halfway":    {"/", answer(200, "ha", "Content-Length", "100"), true},
		"told when to retry": {"/", answer(429, "fault", "Retry-After", "0"), true},
		"conflict":           {"/", answer(409, "fault"), false},
		"webhook down":       {"/", answer(500, "fault: failed calling webhook"), false},

		"watch":                {"/?watch=true", answer(500, "fault"), false},
		"log":                  {"/pods/a/log", answer(500, "fault"), false},
		"an object called log": {"/configmaps/log", answer(500, "fault"), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if sent, _ := io.ReadAll(r.Body); requests.Add(1) == 1 {
					c.first(w, r)
				} else {
					_, _ = w.Write(sent)
				}
			}))
			defer server.Close()
			client := &http.Client{Transport: retrying{throttled{server.Client().Transport}}}
			response, err := client.Post(server.URL+c.path, "text/plain", strings.NewReader("payload"))
			require.NoError(t, err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			require.NoError(t, err)
			if c.retried {
				assert.Equal(t, "payload", string(body))
			} else {
				assert.Contains(t, string(body), "fault")
			}
		})
	}
}

type transportFunc func() (*http.Response, error)

func (f transportFunc) RoundTrip(*http.Request) (*http.Response, error) { return f() }

// The delays add up to fifteen seconds, so this runs on a fake clock.
func TestLastingFaultIsReturnedAfterABoundedNumberOfAttempts(t *testing.T) {
	t.Parallel()
	refused := &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	synctest.Test(t, func(t *testing.T) {
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		for name, c := range map[string]struct {
			ctx   context.Context
			fault error
			want  int
		}{
			"refused":            {t.Context(), refused, attempts},
			"refused on a probe": {withoutRedial(t.Context()), refused, 1},
			"cancelled":          {ended, refused, 1},
			"untrusted server":   {t.Context(), &tls.CertificateVerificationError{Err: errors.New("unknown authority")}, 1},
			"refused client":     {t.Context(), &net.OpError{Op: "remote error", Err: errors.New("bad certificate")}, 1},
			"credential plugin":  {t.Context(), execplugin.ErrLogin, 1},
		} {
			tries := 0
			transport := retrying{transportFunc(func() (*http.Response, error) { tries++; return nil, c.fault })}
			request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, "/", nil)
			require.NoError(t, err)
			_, err = transport.RoundTrip(request) //nolint:bodyclose // There is no response.
			assert.ErrorIs(t, err, c.fault, name)
			assert.Equal(t, c.want, tries, name)
		}
	})
}
