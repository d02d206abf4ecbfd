package chartserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/require"
)

const manifestType = "application/vnd.oci.image.manifest.v1+json"

// Registry is an OCI registry. Without TLS, clients must ask for plain HTTP.
type Registry struct {
	*Server
	// URL is the oci:// address under which charts are published.
	URL string
}

// NewRegistry starts an empty registry.
func NewRegistry(t testing.TB, options Options) *Registry {
	t.Helper()
	server := newServer(t, options, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	return &Registry{Server: server, URL: "oci://" + server.Host + "/charts"}
}

// Publish stores a chart as `helm push` does, and returns its manifest's digest.
func (r *Registry) Publish(chart Chart) string {
	r.t.Helper()
	return r.PublishAs(chart, strings.ReplaceAll(chart.Version, "+", "_"))
}

// PublishAs is Publish under any tag.
func (r *Registry) PublishAs(chart Chart, tag string) string {
	r.t.Helper()
	blob := func(mediaType string, data []byte) map[string]any {
		r.send(http.MethodPost, chart.Name+"/blobs/uploads/?digest="+digestOf(data), "application/octet-stream", data)
		return map[string]any{"mediaType": mediaType, "digest": digestOf(data), "size": len(data)}
	}
	layers := []any{blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", chart.Archive(r.t))}
	if chart.Signer != nil {
		layers = append(layers, blob("application/vnd.cncf.helm.chart.provenance.v1.prov", chart.Provenance(r.t)))
	}
	config := fmt.Appendf(nil, `{"apiVersion": "v2", "name": %q, "version": %q}`, chart.Name, chart.Version)
	manifest, err := json.Marshal(map[string]any{
		"schemaVersion": 2,
		"config":        blob("application/vnd.cncf.helm.config.v1+json", config),
		"layers":        layers,
	})
	require.NoError(r.t, err)
	r.send(http.MethodPut, chart.Name+"/manifests/"+tag, manifestType, manifest)
	return digestOf(manifest)
}

// PublishImage stores an empty container image, and returns its name without the tag, and its digest.
func (r *Registry) PublishImage(name, tag string) (repository, digest string) {
	r.t.Helper()
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "layers": [], "annotations": {"tag": %q}}`, manifestType, tag)
	r.send(http.MethodPut, name+"/manifests/"+tag, manifestType, manifest)
	return r.Host + "/charts/" + name, digestOf(manifest)
}

// send goes straight to the registry, so that publishing needs no login and counts as no request.
func (r *Registry) send(method, path, contentType string, body []byte) {
	r.t.Helper()
	request := httptest.NewRequest(method, "/v2/charts/"+path, bytes.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	response := httptest.NewRecorder()
	r.content.ServeHTTP(response, request)
	require.Equal(r.t, http.StatusCreated, response.Code, response.Body.String())
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
