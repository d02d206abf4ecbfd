package preview_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// disguises gives each form in which the tests' templates render a secret, by a name for it.
func disguises(secret string) map[string]string {
	data := []byte(secret)
	sum1, sum256 := sha1.Sum(data), sha256.Sum256(data)
	forms := map[string]string{
		"raw":        secret,
		"upper case": strings.ToUpper(secret),
		"shortened":  secret[:10],
		"base32":     base32.StdEncoding.EncodeToString(data)[:16],
		"hex":        hex.EncodeToString(data),
		"sha1":       hex.EncodeToString(sum1[:])[:12],
		"sha256":     hex.EncodeToString(sum256[:])[:12],
	}
	// Inside a longer text, base64 depends on where the secret starts.
	for skip := range 3 {
		forms[fmt.Sprint("base64 from byte ", skip)] = base64.StdEncoding.EncodeToString(data[skip:])[:12]
	}
	return forms
}

// leaks returns the lines of text that give a secret away.
func leaks(text string, secrets []string) []string {
	var found []string
	for _, secret := range secrets {
		for name, form := range disguises(secret) {
			if at := strings.Index(text, form); at >= 0 {
				around := text[max(0, at-100):min(len(text), at+100)]
				found = append(found, fmt.Sprintf("%s (%s) in %q", secret, name, around))
			}
		}
	}
	return found
}

// watcher searches everything that a stack prints or stores for its secrets.
type watcher struct {
	t       *testing.T
	s       *stack.Stack
	secrets []string
}

// clean checks a command's output, and passes it on.
func (w *watcher) clean(what, output string) string {
	w.t.Helper()
	assert.Empty(w.t, strings.Join(leaks(output, w.secrets), "\n"), "secrets in %s", what)
	return output
}

// cleanDisk checks the state with its history and backups, the caches, the Pulumi home and temporary files.
// The project's folder holds the secrets themselves, and the logs are the outputs that clean has seen.
func (w *watcher) cleanDisk() {
	w.t.Helper()
	for _, folder := range []string{"state", "home"} {
		searched := 0
		require.NoError(w.t, filepath.WalkDir(w.path(folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				w.clean(path, w.read(path))
				searched++
			}
			return err
		}))
		assert.NotZero(w.t, searched, "nothing to search in %s", folder)
	}
}

func (w *watcher) path(elements ...string) string {
	return filepath.Join(w.s.Dir, "..", filepath.Join(elements...))
}

// read returns a file's text, unzipped if need be.
func (w *watcher) read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(w.t, err)
	if zipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, err = io.ReadAll(zipped)
		require.NoError(w.t, err)
	}
	return string(data)
}
