// Package issuer is an OpenID Connect issuer on loopback, as strict as the strictest real ones: each refresh token works
// once, and a second use ends the session.
package issuer

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// ClientID is the audience of every ID token.
const ClientID = "kubernetes"

const clientSecret = "the-client-secret"

// Issuer is a running issuer.
type Issuer struct {
	URL string
	// CA is the PEM certificate that it serves with.
	CA []byte

	server   *httptest.Server
	key      *rsa.PrivateKey
	mu       sync.Mutex
	sessions map[string]*Session
}

// Session is one login.
type Session struct {
	issuer *Issuer
	user   string
	// refreshToken is the one that works now. It is empty once the session has ended.
	refreshToken string
	refreshes    int
	lifetime     time.Duration
}

// Start starts an issuer. Call Stop afterwards.
func Start() *Issuer {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	i := &Issuer{key: key, sessions: map[string]*Session{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"issuer": i.URL, "token_endpoint": i.URL + "/token", "jwks_uri": i.URL + "/keys"})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"keys": []any{map[string]any{"kty": "RSA", "alg": "RS256", "n": encode(key.N.Bytes()), "e": "AQAB"}}})
	})
	mux.HandleFunc("POST /token", i.refresh)
	i.server = httptest.NewUnstartedServer(mux)
	i.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	i.server.StartTLS()
	i.URL = i.server.URL
	i.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.server.Certificate().Raw})
	return i
}

// Stop closes the issuer's port.
func (i *Issuer) Stop() { i.server.Close() }

// Login begins a session whose refreshes give ID tokens with a lifetime. It also returns the config of an auth-provider,
// whose ID token has expired.
func (i *Issuer) Login(user string, lifetime time.Duration) (*Session, map[string]string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	s := &Session{issuer: i, user: user, lifetime: lifetime}
	return s, map[string]string{
		"idp-issuer-url": i.URL, "idp-certificate-authority-data": base64.StdEncoding.EncodeToString(i.CA),
		"client-id": ClientID, "client-secret": clientSecret,
		"id-token": i.IDToken(user, -time.Hour), "refresh-token": s.rotate(),
	}
}

// IDToken signs a token for a member of system:masters.
func (i *Issuer) IDToken(user string, lifetime time.Duration) string {
	claims := fmt.Sprintf(`{"iss": %q, "aud": %q, "sub": %q, "groups": ["system:masters"], "exp": %d, "jti": %q}`,
		i.URL, ClientID, user, time.Now().Add(lifetime).Unix(), rand.Text())
	signed := encode([]byte(`{"alg": "RS256"}`)) + "." + encode([]byte(claims))
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:])
	if err != nil {
		panic(err)
	}
	return signed + "." + encode(signature)
}

func (i *Issuer) refresh(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if client, secret, _ := r.BasicAuth(); client != ClientID || secret != clientSecret {
		if r.FormValue("client_id") != ClientID || r.FormValue("client_secret") != clientSecret {
			reply(w, http.StatusUnauthorized, map[string]any{"error": "invalid_client"})
			return
		}
	}
	offered := r.FormValue("refresh_token")
	s := i.sessions[offered]
	if s == nil || s.refreshToken != offered {
		if s != nil {
			s.refreshToken = ""
		}
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": offered + " is not valid"})
		return
	}
	s.refreshes++
	reply(w, http.StatusOK, map[string]any{"access_token": "unused", "id_token": i.IDToken(s.user, s.lifetime), "refresh_token": s.rotate()})
}

func (s *Session) rotate() string {
	s.refreshToken = "refresh-" + rand.Text()
	s.issuer.sessions[s.refreshToken] = s
	return s.refreshToken
}

// State returns the refresh token that works now, and how many were spent before it.
func (s *Session) State() (refreshToken string, refreshes int) {
	s.issuer.mu.Lock()
	defer s.issuer.mu.Unlock()
	return s.refreshToken, s.refreshes
}

// End revokes the session.
func (s *Session) End() {
	s.issuer.mu.Lock()
	defer s.issuer.mu.Unlock()
	s.refreshToken = ""
}

func encode(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

func reply(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}
