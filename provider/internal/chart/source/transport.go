package source

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

const (
	connectTimeout = 15 * time.Second
	stallTimeout   = time.Minute
	maxRedirects   = 10
)

// access is how to reach one host. Only the CA applies to other hosts too.
type access struct {
	origin             string
	username, password string
	ca, cert, key      []byte
	insecure           bool

	// These are for a plugin: the login as the address spelled it, and the files that Helm's settings name.
	userinfo                  string
	caFile, certFile, keyFile string
}

func (a access) hasLogin() bool { return a.username != "" || a.password != "" }

// originOf returns the scheme, host and port, spelled one way.
func originOf(address *url.URL) string {
	host := strings.ToLower(address.Host)
	if port := address.Port(); address.Scheme == "http" && port == "80" || address.Scheme == "https" && port == "443" {
		host = strings.TrimSuffix(host, ":"+port)
	}
	return address.Scheme + "://" + host
}

// within allows a move from http to https on the default ports, but never the reverse.
func within(origin string, address *url.URL) bool {
	actual := originOf(address)
	return actual == origin || address.Port() == "" && actual == strings.Replace(origin, "http://", "https://", 1)
}

// client returns a client that keeps a's client certificate to a's host, and any login to the host first asked.
func (f *Fetcher) client(ctx context.Context, a access) (*http.Client, error) {
	transport := func(a access) (*http.Transport, error) {
		return f.transports.Try(ctx, keyOf(a.ca, a.cert, a.key, a.insecure), func() (*http.Transport, error) {
			return newTransport(a)
		})
	}
	own, err := transport(a)
	if err != nil {
		return nil, err
	}
	others, err := transport(access{ca: a.ca})
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: router{a.origin, own, others}, CheckRedirect: checkRedirect}, nil
}

type router struct {
	origin      string
	own, others http.RoundTripper
}

func (r router) RoundTrip(request *http.Request) (*http.Response, error) {
	if within(r.origin, request.URL) {
		return r.own.RoundTrip(request)
	}
	response, err := r.others.RoundTrip(request)
	if err == nil {
		// The registry client would answer this host's challenge with the registry's login.
		response.Header.Del("Www-Authenticate")
	}
	return response, err
}

// checkRedirect is stricter than net/http, which passes a login on to other ports and to subdomains.
func checkRedirect(request *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	request.Header.Del("Referer")
	if !within(originOf(via[0].URL), request.URL) {
		if request.Method == http.MethodPost {
			return errors.New("the login was redirected to another host")
		}
		request.Header.Del("Authorization")
	}
	return nil
}

func newTransport(a access) (*http.Transport, error) {
	config, err := tlsConfig(a)
	if err != nil {
		return nil, err
	}
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	dialer := net.Dialer{Timeout: connectTimeout}
	return &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		TLSClientConfig:     config,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     stallTimeout / 2,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn}, nil
		},
	}, nil
}

func tlsConfig(a access) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: a.insecure}
	if len(a.ca) > 0 {
		// The system's roots stay, since a private repository may redirect to public storage.
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(asText(a.ca)) {
			return nil, errors.New("caFile holds no PEM certificate")
		}
		config.RootCAs = roots
	}
	if (len(a.cert) > 0) != (len(a.key) > 0) {
		return nil, errors.New("certFile and keyFile must be set together")
	}
	if len(a.cert) > 0 {
		pair, err := tls.X509KeyPair(asText(a.cert), asText(a.key))
		if err != nil {
			return nil, fmt.Errorf("reading certFile and keyFile: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// asText leaves data that is not text for its parser to refuse.
func asText(data []byte) []byte {
	if text, err := textfile.Decode(data); err == nil {
		return text
	}
	return data
}

// watchedConn fails a transfer that has stalled, while letting a slow one take as long as it needs.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
