// Package helm3 is the engine of Helm 3.
package helm3

import (
	"fmt"
	"io"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	templates "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/ignore"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Engine implements engine.Engine.
type Engine struct{}

// Ignore implements engine.Engine.
func (Engine) Ignore(text io.Reader) (engine.Ignored, error) {
	rules, err := ignore.Parse(text)
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	return rules.Ignore, nil
}

// Load implements engine.Engine.
func (Engine) Load(files []*engine.File) (*engine.Chart, error) {
	loaded, err := loader.LoadFiles(engine.Convert[[]*loader.BufferedFile](files))
	if err != nil {
		return nil, err
	}
	return engine.FromNative(loaded), nil
}

// Resolve implements engine.Engine.
func (Engine) Resolve(from *engine.Chart, values map[string]any) (*engine.Chart, error) {
	native := engine.ToNative[*chart.Chart](from)
	err := chartutil.ProcessDependenciesWithMerge(native, values)
	return engine.FromNative(native), err
}

// Supports implements engine.Engine.
func (Engine) Supports(wanted, kubernetes string) bool {
	return chartutil.IsCompatibleRange(wanted, kubernetes)
}

// Execute implements engine.Engine.
func (Engine) Execute(from *engine.Chart, run engine.Run, cluster engine.Cluster) (map[string]string, error) {
	native := engine.ToNative[*chart.Chart](from)
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = run.APIVersions
	capabilities.KubeVersion = chartutil.KubeVersion{Version: run.KubeVersion.GitVersion, Major: run.KubeVersion.Major, Minor: run.KubeVersion.Minor}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(native, run.Values, chartutil.ReleaseOptions(run.Release), capabilities, true)
	if err != nil {
		return nil, err
	}
	if merged, _ := top["Values"].(chartutil.Values); !run.SkipSchema {
		if err := chartutil.ValidateAgainstSchema(native, merged); err != nil {
			return nil, &engine.SchemaError{Details: err.Error()}
		}
	}
	if run.EveryAPI {
		top["Capabilities"] = engine.WithEveryAPI(&capabilities.KubeVersion, capabilities.HelmVersion, run.APIVersions)
	}
	files, err := templates.RenderWithClientProvider(native, top, cluster)
	if err != nil {
		return nil, engine.NewTemplateError(err)
	}
	return files, nil
}

// Split implements engine.Engine. It trims each document.
func (Engine) Split(source, output string) []object.Document { return object.Split(source, output) }

// Assemble implements engine.Engine. The post-renderer gets the sorted manifest without the hooks, and its answer is stored as it is.
func (Engine) Assemble(documents []object.Document, postRender engine.PostRender) (*engine.Manifest, error) {
	manifest, err := engine.Sorter(sort).Sort(documents)
	if err != nil || postRender == nil {
		return manifest, err
	}
	if manifest.Text, err = postRender(manifest.Text); err != nil {
		return nil, err
	}
	if manifest.Objects, err = object.ParseManifest(manifest.Text); err != nil {
		return nil, fmt.Errorf("reading the post-renderer's output: %w", err)
	}
	return manifest, nil
}

func sort(files map[string]string) ([]*engine.Hook, []engine.Entry, error) {
	hooks, others, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	return engine.Convert[[]*engine.Hook](hooks), engine.Convert[[]engine.Entry](others), err
}
