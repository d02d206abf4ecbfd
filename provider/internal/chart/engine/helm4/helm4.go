// Package helm4 is the engine of Helm 4.
package helm4

import (
	"io"

	"helm.sh/helm/v4/pkg/chart/common"
	valueutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	templates "helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/ignore"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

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
	loaded, err := loader.LoadFiles(engine.Convert[[]*archive.BufferedFile](files))
	if err != nil {
		return nil, err
	}
	return engine.FromNative(loaded), nil
}

// Resolve implements engine.Engine.
func (Engine) Resolve(from *engine.Chart, values map[string]any) (*engine.Chart, error) {
	native := engine.ToNative[*chart.Chart](from)
	err := chartutil.ProcessDependencies(native, values)
	return engine.FromNative(native), err
}

// Supports implements engine.Engine.
func (Engine) Supports(wanted, kubernetes string) bool {
	return chartutil.IsCompatibleRange(wanted, kubernetes)
}

// Execute implements engine.Engine.
func (Engine) Execute(from *engine.Chart, run engine.Run, cluster engine.Cluster) (map[string]string, error) {
	native := engine.ToNative[*chart.Chart](from)
	capabilities := &common.Capabilities{
		KubeVersion: common.KubeVersion{Version: run.KubeVersion.GitVersion, Major: run.KubeVersion.Major, Minor: run.KubeVersion.Minor},
		APIVersions: run.APIVersions, HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	top, err := valueutil.ToRenderValuesWithSchemaValidation(native, run.Values, common.ReleaseOptions(run.Release), capabilities, true)
	if err != nil {
		return nil, err
	}
	if merged, _ := top["Values"].(common.Values); !run.SkipSchema {
		if err := valueutil.ValidateAgainstSchema(native, merged); err != nil {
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

// Split implements engine.Engine. A document keeps the white space at its end.
func (Engine) Split(source, output string) []object.Document {
	return object.SplitUntrimmed(source, output)
}

// Assemble implements engine.Engine. The post-renderer gets the hooks too, and its answer is sorted.
func (Engine) Assemble(documents []object.Document, postRender engine.PostRender) (_ *engine.Manifest, err error) {
	if postRender != nil {
		if documents, err = postRendered(documents, postRender); err != nil {
			return nil, err
		}
	}
	return engine.Sorter(sort).Sort(documents)
}

func sort(files map[string]string) ([]*engine.Hook, []engine.Entry, error) {
	hooks, others, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	return engine.Convert[[]*engine.Hook](hooks), engine.Convert[[]engine.Entry](others), err
}
