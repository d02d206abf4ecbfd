package stack

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
)

// serveVault plays Vault's transit engine on loopback, and returns its address.
//
// From a passphrase, each command derives the stack's key in a million rounds of PBKDF2, which is a fifth of all that the
// tests compute. With Vault it asks for the key instead, and encrypts the stack's secrets just the same.
func serveVault(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Plaintext, Ciphertext string }
		if err := json.NewDecoder(r.Body).Decode(&sent); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// The key is its own ciphertext.
		_ = json.NewEncoder(w).Encode(map[string]any{"data": map[string]string{"ciphertext": sent.Plaintext, "plaintext": sent.Ciphertext}})
	}))
	t.Cleanup(server.Close)
	return server.URL
}
