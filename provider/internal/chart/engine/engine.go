// Package engine is what the provider asks of a major version of Helm, in types that belong to no version.
// Packages helm3 and helm4 implement it, and package engines picks one.
package engine

import (
	"io"
	"io/fs"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/dynamic"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Version is a major version of Helm.
type Version int

// The versions that have an engine.
const (
	Helm3 Version = 3
	Helm4 Version = 4
)

// Engine reads and renders charts as the CLI of one Version does. No method changes its arguments.
type Engine interface {
	// Ignore reads a .helmignore, and adds Helm's own rules.
	Ignore(rules io.Reader) (Ignored, error)
	// Load makes a chart of its own files, which hold no sub-chart.
	Load(files []*File) (*Chart, error)
	// Resolve takes out the sub-charts that values disable, and applies aliases and import-values.
	Resolve(chart *Chart, values map[string]any) (*Chart, error)
	// Supports reports whether a version of Kubernetes is within a chart's kubeVersion.
	Supports(wanted, kubernetes string) bool
	// Execute runs the templates of a resolved chart, and returns each one's output by its path.
	// It fails with a *SchemaError or a *TemplateError if the values or the templates are at fault.
	Execute(chart *Chart, run Run, cluster Cluster) (map[string]string, error)
	// Split cuts a template's output into documents.
	Split(source, output string) []object.Document
	// Assemble makes a manifest of decoded documents. The post-renderer may be nil.
	Assemble(documents []object.Document, postRender PostRender) (*Manifest, error)
}

// IgnoreFile is the name of the file whose rules Ignore reads.
const IgnoreFile = ".helmignore"

// Ignored reports whether a file or folder is no part of its chart.
type Ignored func(name string, info fs.FileInfo) bool

// Run is what templates see besides their chart.
type Run struct {
	Values      map[string]any
	Release     Release
	KubeVersion version.Info
	APIVersions []string
	// EveryAPI makes APIVersions.Has true for any name, to show whether a failure is for want of one.
	EveryAPI bool
	// SkipSchema leaves values.schema.json unchecked.
	SkipSchema bool
}

// Release is a template's .Release.
type Release struct {
	Name, Namespace      string
	Revision             int
	IsUpgrade, IsInstall bool
}

// Cluster answers a template's lookup.
type Cluster interface {
	GetClientFor(apiVersion, kind string) (client dynamic.NamespaceableResourceInterface, namespaced bool, err error)
}

// PostRender rewrites a stream of YAML documents.
type PostRender func(stream string) (string, error)

// WithEveryAPI returns the .Capabilities of a Run with EveryAPI, given the other two fields of Helm's own.
func WithEveryAPI(kubeVersion, helmVersion any, listed []string) map[string]any {
	return map[string]any{"KubeVersion": kubeVersion, "HelmVersion": helmVersion, "APIVersions": everyAPI(listed)}
}

type everyAPI []string

// Has is called by templates.
func (everyAPI) Has(string) bool { return true }
