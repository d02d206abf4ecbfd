// Package render turns a chart, values and a model of the cluster into objects, hooks and notes, with Helm's engine.
package render

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/version"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/textfile"
)

// ErrKubeVersion marks a chart that doesn't support the cluster's version, whatever its values.
var ErrKubeVersion = errors.New("the chart requires kubeVersion")

// ErrSchema marks values that a values.schema.json refuses.
var ErrSchema = errors.New("the values don't fit the chart's values.schema.json")

// Chart is a private copy of a chart, with the sub-charts that its values disable taken out.
type Chart struct {
	chart   *chart.Chart
	values  map[string]any
	literal bool
}

// Prepare binds a chart to its values.
func Prepare(from *source.Chart, values map[string]any) (*Chart, error) {
	c := &Chart{chart: from.Copy(), values: values, literal: from.Literal}
	if err := chartutil.ProcessDependenciesWithMerge(c.chart, values); err != nil {
		return nil, fmt.Errorf("resolving sub-charts: %w", err)
	}
	return c, nil
}

// CRDs parses the crds/ folders of the chart and its enabled sub-charts. The first copy of an object wins, as in Helm.
func (c *Chart) CRDs() ([]object.Object, error) {
	var documents []object.Document
	for _, file := range c.chart.CRDObjects() {
		text, err := textfile.Decode(file.File.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}
		documents = append(documents, object.Split(file.Filename, string(text))...)
	}
	objects, err := object.Parse(documents)
	seen := map[object.Key]bool{}
	var unique []object.Object
	for _, o := range objects {
		if o.Kind() == object.CRD {
			o.SetNamespace("")
		}
		if !seen[o.Key()] {
			seen[o.Key()] = true
			unique = append(unique, o)
		}
	}
	return unique, err
}

// Options are what a render depends on besides the chart and its values.
type Options struct {
	Release  object.Release
	Revision int
	Install  bool

	KubeVersion version.Info
	APIVersions []string
	Lookups     engine.ClientProvider

	// Patches edit the manifest and the hooks. Scopes tells them which objects have a namespace.
	Patches []kustomize.Patch
	Scopes  object.Scopes
	// PostRenderer, if set, rewrites the manifest.
	PostRenderer *PostRenderer
	// Timeout is for the templates, and again for the post-renderer. It counts as at least MinTimeout.
	Timeout time.Duration
	// SkipSchema leaves values.schema.json unchecked.
	SkipSchema bool
}

// Result is a rendered chart. Its objects are not yet placed in a namespace.
type Result struct {
	Objects []object.Object
	Hooks   []object.Hook
	Notes   string
	// Unfollowed lists the references by which a values.schema.json leaves the chart.
	Unfollowed []string
	// Unmatched names the patches that found no object.
	Unmatched []string
	// Record is the release as Helm stores it, without its status.
	Record *helmrelease.Release
}

// Render runs the templates.
func (c *Chart) Render(ctx context.Context, options Options) (*Result, error) {
	output, err := c.execute(ctx, options)
	if err == nil {
		err = tryParsing(ctx, output.Files, options.Timeout)
	}
	if err != nil {
		return nil, err
	}
	notes := textfile.Printable(output.Files[path.Join(c.chart.Name(), "templates", "NOTES.txt")])
	documents, err := decodeFiles(output.Files)
	if err != nil {
		return nil, err
	}
	documents, unmatched, err := patchDocuments(documents, options)
	if err != nil {
		return nil, err
	}
	documents, hooks, err := sortDocuments(documents)
	if err != nil {
		return nil, err
	}
	result := &Result{Notes: notes, Unfollowed: output.Unfollowed, Unmatched: unmatched, Record: &helmrelease.Release{
		Name: options.Release.Name, Namespace: options.Release.Namespace, Version: options.Revision,
		Chart: c.chart, Config: c.values, Hooks: hooks, Info: &helmrelease.Info{Notes: notes},
	}}
	if c.literal {
		// They would only repeat the manifest, in a record of limited size.
		result.Record.Chart = &chart.Chart{Metadata: c.chart.Metadata}
		result.Record.Config = nil
	}
	var manifest strings.Builder
	for _, d := range documents {
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", d.Source, d.Text)
		objects, err := d.Objects()
		if err != nil {
			return nil, err
		}
		result.Objects = append(result.Objects, objects...)
	}
	result.Record.Manifest = manifest.String()
	if options.PostRenderer != nil {
		if result.Record.Manifest, err = options.PostRenderer.run(ctx, result.Record.Manifest, options.Timeout); err != nil {
			return nil, err
		}
		if err := tryParsing(ctx, map[string]string{"manifest": result.Record.Manifest}, options.Timeout); err != nil {
			return nil, err
		}
		if result.Objects, err = object.ParseManifest(result.Record.Manifest); err != nil {
			return nil, fmt.Errorf("reading the post-renderer's output: %w", err)
		}
	}
	if len(result.Objects) > MaxObjects {
		return nil, tooMany(len(result.Objects))
	}
	result.Hooks, err = Hooks(result.Record)
	return result, err
}

func (c *Chart) execute(ctx context.Context, options Options) (*outcome, error) {
	kube := chartutil.KubeVersion{Version: options.KubeVersion.GitVersion, Major: options.KubeVersion.Major, Minor: options.KubeVersion.Minor}
	if wanted := c.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, kube.Version) {
		return nil, fmt.Errorf("%w %s, and the cluster runs %s", ErrKubeVersion, wanted, kube.Version)
	}
	packed, err := packChart(c.chart)
	if err != nil {
		return nil, err
	}
	return workers.run(ctx, &job{
		Chart: packed, Values: pack(c.values), KubeVersion: kube, APIVersions: options.APIVersions, SkipSchema: options.SkipSchema, Literal: c.literal,
		Release: chartutil.ReleaseOptions{
			Name: options.Release.Name, Namespace: options.Release.Namespace, Revision: options.Revision,
			IsInstall: options.Install, IsUpgrade: !options.Install,
		},
	}, options.Lookups, options.Timeout)
}
