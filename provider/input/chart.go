package input

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Chart names the release's chart.
func (in *Inputs) Chart() fetch.Ref {
	ref := fetch.Ref{
		Via: in.files.Fetcher, Spec: in.Source, Digest: in.Text(ChartDigest),
		Unknown:       in.Unknown(spec.HelmVersion, "chart", "version", "devel", "dependencyUpdate", "repositoryOpts.repo", "files", "kustomize"),
		UnknownAccess: in.Unknown("repositoryOpts", "plainHttp", "keyring"),
	}
	if in.Literal {
		ref.Manifests, ref.Err = in.manifests()
		return ref
	}
	for _, file := range []struct {
		name  string
		value property.Value
		into  *[]byte
	}{{"keyring", in.Keyring, &ref.Keyring}, {"caFile", in.CA, &ref.CA}, {"certFile", in.Cert, &ref.Cert}, {"keyFile", in.Key, &ref.Key}} {
		if !file.value.IsAsset() {
			continue
		}
		data, err := in.files.read(file.value.AsAsset())
		if err != nil {
			ref.Err = fmt.Errorf("%s: %w", file.name, err)
			break
		}
		*file.into = data
	}
	return ref
}

// Render returns all that a render takes but the chart. An unknown name or namespace gets a placeholder.
func (in *Inputs) Render() (draft.Input, error) {
	values, err := in.Values()
	return renderWith(in, values), err
}

// Previous describes stored inputs, whose merged values are in the state.
func (in *Inputs) Previous() release.Previous {
	var values draft.Values
	// A file that has changed or gone costs no more than the fields of the objects that it patched.
	values.Patches, _, _ = readPatches(in)
	return release.Previous{Source: in.Chart(), Render: renderWith(in, values)}
}

func renderWith(in *Inputs, values draft.Values) draft.Input {
	render := draft.Input{
		Values: values, SkipCRDs: in.SkipCRDs, PostRenderer: in.PostRenderer, Timeout: in.Waits.Timeout, Policy: in.Policy,
		Release:     object.Release{Namespace: cmp.Or(in.Release.Namespace, "unknown"), Name: cmp.Or(in.Release.Name, "unknown")},
		UnknownName: in.UnknownRelease(),
		// Only the render that is to be applied is held to the schema.
		SkipSchema: true,
	}
	render.Declared, _ = in.Promise() // Check has reported the error.
	if in.Unknown("postRenderer") {
		render.PostRenderer = nil
		render.Values.UnknownLayer = true
	}
	return render
}

// Draft is Render with the fetched chart. It reports whether both can be had.
func (in *Inputs) Draft(ctx context.Context) (_ draft.Input, ok bool) {
	render, err := in.Render()
	render.Chart, _ = in.Chart().Get(ctx)
	return render, err == nil && render.Chart != nil
}
