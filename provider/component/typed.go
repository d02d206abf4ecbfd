package component

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/typed"
)

// constructTyped registers a plain Chart for a typed class. Its URN is a Chart's, so a program can swap one for the other.
func (r *Registrar) constructTyped(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	parameter, found := r.Typed.Find(typed.PackageOf(tokens.Type(request.GetType())))
	if !found {
		return nil, fmt.Errorf("%s is not a component of this provider", request.GetType())
	}
	chart, err := asChart(request, parameter)
	if err != nil {
		return nil, err
	}
	return r.Construct(ctx, chart)
}

func asChart(request *rpc.ConstructRequest, parameter typed.Parameter) (*rpc.ConstructRequest, error) {
	given, err := props.Unmarshal(request.GetInputs())
	if err != nil {
		return nil, err
	}
	chart := proto.CloneOf(request)
	chart.Type = spec.Chart
	if extra, ok := chart.GetInputDependencies()[typed.ExtraValues]; ok {
		delete(chart.InputDependencies, typed.ExtraValues)
		urns := slices.Concat(chart.GetInputDependencies()["values"].GetUrns(), extra.GetUrns())
		chart.InputDependencies["values"] = &rpc.ConstructRequest_PropertyDependencies{Urns: urns}
	}
	for _, paths := range [][]string{chart.GetIgnoreChanges(), chart.GetReplaceOnChanges()} {
		for i, path := range paths {
			if paths[i], err = parameter.ChartPath(path); err != nil {
				return nil, fmt.Errorf("ignoreChanges or replaceOnChanges of %s: %w", request.GetName(), err)
			}
		}
	}
	chart.Inputs, err = props.Marshal(parameter.ChartInputs(given))
	return chart, err
}
