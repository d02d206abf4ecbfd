// Package render turns a chart, values and a model of the cluster into objects, hooks and notes, with one of Helm's engines.
package render

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/version"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// Chart is a chart with its values, and without the sub-charts that those disable.
type Chart struct {
	helm    engine.Version
	chart   *engine.Chart
	values  map[string]any
	literal bool
}

// CRDs parses the crds/ folders of the chart and its enabled sub-charts. The first copy of an object wins, as in Helm.
func (c *Chart) CRDs() ([]object.Object, error) {
	var documents []object.Document
	for _, file := range c.chart.CRDFiles() {
		text, err := textfile.Decode(file.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		documents = append(documents, object.Split(file.Name, string(text))...)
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
	// EveryAPI is as in engine.Run.
	EveryAPI bool
	Lookups  engine.Cluster

	// Patches edit the manifest and the hooks. Scopes tells them which objects have a namespace.
	Patches []kustomize.Patch
	Scopes  object.Scopes
	// PostRenderer, if set, rewrites the manifest.
	PostRenderer *PostRenderer
	// Timeout is for the templates, and again for the post-renderer. It counts as at least MinTimeout.
	Timeout time.Duration
	// SkipSchema leaves values.schema.json unchecked.
	SkipSchema bool
	// Draws fixes the results of some calls of random functions, by their index in an earlier Result.Draws.
	Draws map[int]string
	// Replacements are made in what the templates wrote. They are pairs, as strings.NewReplacer takes them.
	Replacements []string
	// OnlySecrets allows it to leave out objects that are no Secret.
	OnlySecrets bool
}

// Result is a rendered chart. Its objects are not yet placed in a namespace.
type Result struct {
	*engine.Manifest
	Notes string
	// Draws holds the results of their random functions, in the order of the calls.
	Draws []string
	// Steady says that the templates called no function that uses chance or the clock.
	Steady bool
	// Unfollowed lists the references by which a values.schema.json leaves the chart.
	Unfollowed []string
	// Unmatched names the patches that found no object.
	Unmatched []string
	// Chart and Values are what the release's record is to hold.
	Chart  *engine.Chart
	Values map[string]any
}

// Render runs the templates.
func (c *Chart) Render(ctx context.Context, options Options) (*Result, error) {
	helm := engines.Of(c.helm)
	if err := requireKubeVersion(helm, c.chart.Metadata.KubeVersion, options.KubeVersion.GitVersion); err != nil {
		return nil, err
	}
	output, err := c.execute(ctx, options)
	if err != nil {
		return nil, err
	}
	if len(options.Replacements) > 0 {
		replacer := strings.NewReplacer(options.Replacements...)
		for name, text := range output.Files {
			output.Files[name] = replacer.Replace(text)
		}
	}
	if err := tryParsing(ctx, output.Files, options.Timeout); err != nil {
		return nil, err
	}
	result := &Result{Draws: output.Draws, Steady: output.Steady, Chart: c.chart, Values: c.values, Unfollowed: output.Unfollowed}
	if c.literal {
		// They would only repeat the manifest, in a record of limited size.
		result.Chart = &engine.Chart{Metadata: c.chart.Metadata}
		result.Values = nil
	}
	result.Notes = textfile.Printable(output.Files[path.Join(c.chart.Name(), "templates", "NOTES.txt")])
	documents, err := decodeFiles(helm, options, output.Files)
	if err != nil {
		return nil, err
	}
	c.hideData(ctx, options.Release, documents)
	if documents, result.Unmatched, err = patchDocuments(ctx, documents, options); err != nil {
		return nil, err
	}
	if result.Manifest, err = helm.Assemble(documents, options.PostRenderer.within(ctx, options.Timeout)); err != nil {
		return nil, err
	}
	if len(result.Objects) > MaxObjects {
		return nil, tooMany(len(result.Objects))
	}
	return result, nil
}

func (c *Chart) execute(ctx context.Context, options Options) (*outcome, error) {
	run := engine.Run{
		KubeVersion: options.KubeVersion, APIVersions: options.APIVersions, EveryAPI: options.EveryAPI, SkipSchema: options.SkipSchema,
		Release: engine.Release{
			Name: options.Release.Name, Namespace: options.Release.Namespace, Revision: options.Revision,
			IsInstall: options.Install, IsUpgrade: !options.Install,
		},
	}
	j := &job{Helm: c.helm, chart: c.chart, Values: pack(c.values), Run: run, Literal: c.literal, Draws: options.Draws}
	return workers.run(ctx, j, options.Lookups, options.Timeout)
}

// decodeFiles returns the documents of rendered files.
func decodeFiles(helm engine.Engine, options Options, files map[string]string) ([]object.Document, error) {
	var documents []object.Document
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") && !strings.HasPrefix(path.Base(name), "_") {
			documents = append(documents, helm.Split(name, files[name])...)
		}
	}
	if len(documents) > 2*MaxObjects {
		return nil, tooMany(len(documents))
	}
	// Patches and a post-renderer count on all that the chart renders.
	if options.OnlySecrets && len(options.Patches) == 0 && options.PostRenderer == nil {
		documents = slices.DeleteFunc(documents, func(d object.Document) bool { return !secretKind.MatchString(d.Text) })
	}
	return documents, object.Decode(documents)
}
