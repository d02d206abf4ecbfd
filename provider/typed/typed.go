// Package typed makes a Pulumi package for one chart: an extension of helmchain with a Chart whose values have types.
//
// The types live only in the generated SDK. At run time the class's inputs are turned into those of a plain Chart.
package typed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// Parameter is what a generated SDK carries, and hands to the provider in every run. Users commit SDKs, so it holds no
// secret, and its JSON is a stored format.
type Parameter struct {
	// Defaults are the inputs of a Chart that say which chart it is.
	Defaults map[string]any `json:"defaults"`
	Spelling Spelling       `json:"spelling,omitzero"`
}

// Generator makes the schemas of typed charts.
type Generator struct {
	Files input.Files
	// Base is helmchain's own schema.
	Base schema.PackageSpec
	// Warn is told where the chart may not be the one that was meant.
	Warn func(message string)
}

// FromArguments makes the package that `pulumi package add` asks for.
func (g Generator) FromArguments(ctx context.Context, arguments []string) (schema.PackageSpec, error) {
	name, defaults, err := parseArguments(arguments)
	if err != nil {
		return schema.PackageSpec{}, err
	}
	chart, err := g.fetch(ctx, defaults)
	if err != nil {
		return schema.PackageSpec{}, errors.New(asFlags.Replace(err.Error()))
	}
	for _, warning := range chart.Warnings {
		g.Warn(asFlags.Replace(warning))
	}
	if chart.Unconfirmed != nil {
		g.Warn("the types are those of the cached copy, since its source could not confirm it: " + chart.Unconfirmed.Error())
	}
	// The types describe this version, so a later one must not be deployed in its place.
	if chart.Settled != "" {
		defaults["version"] = chart.Settled
	}
	return g.generate(cmp.Or(name, chart.Name), chart.Version, chart, defaults)
}

// FromParameter makes the package again that an SDK was generated from.
func (g Generator) FromParameter(ctx context.Context, name, version string, parameter Parameter) (schema.PackageSpec, error) {
	chart, err := g.fetch(ctx, parameter.Defaults)
	if err != nil {
		return schema.PackageSpec{}, err
	}
	return g.generate(name, version, chart, parameter.Defaults)
}

func (g Generator) fetch(ctx context.Context, defaults map[string]any) (*source.Chart, error) {
	in, failures := input.Decode(props.From(defaults).AsMap(), g.Files)
	if len(failures) > 0 {
		return nil, failures.Err()
	}
	chart, err := in.Chart().Confirm(ctx, "")
	if chart == nil {
		return nil, err
	}
	return chart, chart.RequireCurrent(source.Deployed{})
}

func (g Generator) generate(name, version string, chart *source.Chart, defaults map[string]any) (schema.PackageSpec, error) {
	described := Package{Name: name, Version: version, Description: chart.Root.Metadata.Description, Base: g.Base}
	generated, spelling := Schema(described, shape.Of(chart.Root))
	parameter, err := json.Marshal(Parameter{Defaults: defaults, Spelling: spelling})
	if err != nil {
		return generated, fmt.Errorf("encoding the package's parameter: %w", err)
	}
	generated.ExtensionParameterization.Parameter = parameter
	return generated, nil
}
