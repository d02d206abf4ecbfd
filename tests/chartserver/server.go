// Package chartserver gives tests real chart repositories and OCI registries on loopback, and charts to put in them.
package chartserver

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Options says what a server demands of its clients.
type Options struct {
	// Username and Password, if set, are required as basic auth.
	Username, Password string
	// Tokens makes a registry trade the login for a bearer token, as most public registries do.
	Tokens bool
	// TLS serves HTTPS with a certificate of the server's own. ClientCerts also requires a client certificate.
	TLS, ClientCerts bool
}

// Request is a request that a server received.
type Request struct {
	Method, Path, Query string
	Header              http.Header
}

// Server is what a Repository and a Registry have in common. It stops when its test ends.
type Server struct {
	// Host is the address and port. CA, ClientCert and ClientKey are PEM, and are set if the server uses TLS.
	Host                      string
	CA, ClientCert, ClientKey []byte

	t       testing.TB
	options Options
	token   string
	server  *httptest.Server
	content http.Handler

	mu        sync.Mutex
	requests  []Request
	faults    []http.HandlerFunc
	overrides map[string]http.HandlerFunc
}

func newServer(t testing.TB, options Options, content http.Handler) *Server {
	t.Helper()
	s := &Server{t: t, options: options, token: rand.Text(), content: content, overrides: map[string]http.HandlerFunc{}}
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Host = s.server.Listener.Addr().String()
	if options.TLS || options.ClientCerts {
		s.server.TLS = s.newTLSConfig()
		s.server.StartTLS()
	} else {
		s.server.Start()
	}
	t.Cleanup(s.Close)
	return s
}

// Close takes the server off the network.
func (s *Server) Close() { s.server.Close() }

// Requests returns every request so far, refused ones too.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns how many requests had part in their path.
func (s *Server) Count(part string) int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return !strings.Contains(r.Path, part) }))
}

// Handle answers logged-in requests for one path with handler.
func (s *Server) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.overrides[path] = handler
}

// ChangePassword makes the server refuse the old password.
func (s *Server) ChangePassword(password string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.Password = password
}

// FailNext answers the next n requests with status.
func (s *Server) FailNext(n, status int) {
	s.addFaults(n, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

// BreakNext drops the connection halfway through each of the next n responses.
func (s *Server) BreakNext(n int) {
	s.addFaults(n, func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		s.content.ServeHTTP(whole, r)
		for key, value := range whole.Header() {
			w.Header()[key] = value
		}
		w.Header().Set("Content-Length", fmt.Sprint(whole.Body.Len()))
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
	})
}

func (s *Server) addFaults(n int, fault http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, slices.Repeat([]http.HandlerFunc{fault}, n)...)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Method, r.URL.Path, r.URL.RawQuery, r.Header.Clone()})
	var fault http.HandlerFunc
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	override := s.overrides[r.URL.Path]
	s.mu.Unlock()

	switch {
	case fault != nil:
		fault(w, r)
	case s.options.Tokens && r.URL.Path == "/token" && s.loggedIn(r):
		_, _ = fmt.Fprintf(w, `{"token": %q}`, s.token)
	case s.options.Tokens && r.Header.Get("Authorization") != "Bearer "+s.token:
		w.Header().Set("Www-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="charts"`, s.server.URL))
		w.WriteHeader(http.StatusUnauthorized)
	case !s.options.Tokens && !s.loggedIn(r):
		w.Header().Set("Www-Authenticate", `Basic realm="charts"`)
		w.WriteHeader(http.StatusUnauthorized)
	case override != nil:
		override(w, r)
	default:
		s.content.ServeHTTP(w, r)
	}
}

func (s *Server) loggedIn(r *http.Request) bool {
	username, password, _ := r.BasicAuth()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.options.Username == "" || username == s.options.Username && password == s.options.Password
}
