package chartserver

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// Repository is a chart repository with an index.yaml.
type Repository struct {
	*Server
	// URL is the repository's address.
	URL string

	files   sync.Map
	listing sync.Mutex
	entries map[string][]indexEntry
}

type indexEntry struct {
	APIVersion string   `json:"apiVersion"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Digest     string   `json:"digest"`
	URLs       []string `json:"urls"`
}

// NewRepository starts an empty repository.
func NewRepository(t testing.TB, options Options) *Repository {
	t.Helper()
	r := &Repository{entries: map[string][]indexEntry{}}
	r.Server = newServer(t, options, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if data, ok := r.files.Load(request.URL.Path); ok {
			_, _ = w.Write(data.([]byte))
		} else {
			http.NotFound(w, request)
		}
	}))
	r.URL = r.server.URL
	r.Put("index.yaml", []byte("apiVersion: v1\nentries: {}\n"))
	return r
}

// Put serves data under name, and returns its URL.
func (r *Repository) Put(name string, data []byte) string {
	r.files.Store("/"+name, data)
	return r.URL + "/" + name
}

// Publish serves a chart, lists it in the index, and returns the archive's URL.
func (r *Repository) Publish(chart Chart) string {
	r.t.Helper()
	if chart.Signer != nil {
		r.Put(chart.FileName()+".prov", chart.Provenance(r.t))
	}
	address := r.Put(chart.FileName(), chart.Archive(r.t))
	r.List(chart, chart.FileName())
	return address
}

// List adds a chart to the index with any link, such as one to another server.
func (r *Repository) List(chart Chart, link string) {
	r.t.Helper()
	r.ListAs(chart, chart.Version, link)
}

// ListAs is List under any version.
func (r *Repository) ListAs(chart Chart, version, link string) {
	r.t.Helper()
	r.listing.Lock()
	defer r.listing.Unlock()
	digest := fmt.Sprintf("%x", sha256.Sum256(chart.Archive(r.t)))
	r.entries[chart.Name] = append([]indexEntry{{"v2", chart.Name, version, digest, []string{link}}}, r.entries[chart.Name]...)
	index, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": r.entries})
	require.NoError(r.t, err)
	r.Put("index.yaml", index)
}
