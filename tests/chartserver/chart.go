package chartserver

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/provenance"
)

// Chart is a chart made up for a test.
type Chart struct {
	Name, Version string
	// Metadata is YAML to add to Chart.yaml.
	Metadata string
	// Files holds contents by path. A Chart.yaml here replaces the generated one.
	Files map[string]string
	// Signer, if set, signs the chart when it is published.
	Signer *Signer
}

// FileName is what `helm package` would call the archive.
func (c Chart) FileName() string { return c.Name + "-" + c.Version + ".tgz" }

func (c Chart) files() map[string]string {
	files := map[string]string{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n%s", c.Name, c.Version, c.Metadata)}
	maps.Copy(files, c.Files)
	return files
}

// Write writes the chart as a folder under parent, and returns the folder.
func (c Chart) Write(t testing.TB, parent string) string {
	t.Helper()
	folder := filepath.Join(parent, c.Name)
	for name, content := range c.files() {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

// Archive returns the chart as a .tgz, the same every time.
func (c Chart) Archive(t testing.TB) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	files := c.files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		require.NoError(t, entries.WriteHeader(&tar.Header{Name: c.Name + "/" + name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := entries.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, entries.Close())
	require.NoError(t, zipped.Close())
	return archive.Bytes()
}

// WriteArchive writes the chart's archive into folder, with its provenance if it has a Signer, and returns its path.
func (c Chart) WriteArchive(t testing.TB, folder string) string {
	t.Helper()
	path := filepath.Join(folder, c.FileName())
	require.NoError(t, os.WriteFile(path, c.Archive(t), 0o600))
	if c.Signer != nil {
		signature, err := c.Signer.signatory.ClearSign(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path+".prov", []byte(signature), 0o600))
	}
	return path
}

// Provenance returns what `helm package --sign` would write with the chart's Signer.
func (c Chart) Provenance(t testing.TB) []byte {
	t.Helper()
	signature, err := os.ReadFile(c.WriteArchive(t, t.TempDir()) + ".prov")
	require.NoError(t, err)
	return signature
}

// Signer is an OpenPGP key that signs with Helm's own code.
type Signer struct {
	// Keyring holds the public key.
	Keyring []byte

	signatory provenance.Signatory
}

// NewSigner makes a new key. It is RSA, since older Helm 3 CLIs cannot read EdDSA keys.
func NewSigner(t testing.TB) *Signer {
	t.Helper()
	key, err := openpgp.NewEntity("Chart signer", "", "signer@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoRSA})
	require.NoError(t, err)
	var keyring bytes.Buffer
	require.NoError(t, key.Serialize(&keyring))
	return &Signer{Keyring: keyring.Bytes(), signatory: provenance.Signatory{Entity: key}}
}
