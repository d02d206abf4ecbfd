// Package charttest makes charts and manifests for unit tests.
package charttest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
)

// Files holds texts by their paths in a chart.
type Files = map[string]string

// New loads the chart app 1.0.0, whose one template, all.yaml, has some manifests. files may be nil, or replace either.
func New(t testing.TB, files Files, manifests ...string) *source.Chart {
	t.Helper()
	all := Files{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "templates/all.yaml": strings.Join(manifests, "\n---\n")}
	maps.Copy(all, files)
	folder := t.TempDir()
	for name, text := range all {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	chart, err := source.NewFetcher().Fetch(t.Context(), source.Spec{Chart: folder, Helm: engine.Helm3})
	require.NoError(t, err)
	return chart
}

// Manifest is an object on one line. fields are the entries of a YAML map that follow its metadata.
func Manifest(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s }", apiVersion, kind, name, fields)
}

// WithMetadata adds entries to the metadata of a Manifest.
func WithMetadata(manifest, entries string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {"+entries+", ", 1)
}

// ConfigMap has the entries of a YAML map as its data.
func ConfigMap(name, data string) string {
	return Manifest("v1", "ConfigMap", name, "data: {"+data+" }")
}

// WidgetCRD defines example.com/v1 Widget, with a schema for its spec.
func WidgetCRD(spec string) string {
	return Manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com",
		"spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, "+
			"schema: {openAPIV3Schema: {type: object, properties: {spec: "+spec+"} } } }]}")
}

// Widget has the entries of a YAML map as its spec.
func Widget(name, spec string) string {
	return Manifest("example.com/v1", "Widget", name, "spec: {"+spec+" }")
}
