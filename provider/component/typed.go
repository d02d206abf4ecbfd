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
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// constructTyped registers a plain Chart for a typed class. Its URN is a Chart's, so a program can swap one for the other.
func (r *Registrar) constructTyped(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	parameter, found := r.Typed.Find(tokens.Type(request.GetType()).Package().String())
	if !found {
		return nil, fmt.Errorf("%s is not a component of this provider", request.GetType())
	}
	chart, err := asChart(request, parameter)
	if err != nil {
		return nil, err
	}
	// Some SDKs look for a provider by the class's own package, find none, and send it to the default one.
	if chosen := request.GetProviders()[spec.Package]; chosen != "" && urn.IsDefaultProvider(r.Run.Provider.URN) {
		return handOver(ctx, chart, chosen)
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
	chart.Inputs, err = props.Marshal(parameter.ChartInputs(given))
	return chart, err
}

// handOver has the engine ask another provider to construct a Chart.
func handOver(ctx context.Context, request *rpc.ConstructRequest, provider string) (*rpc.ConstructResponse, error) {
	connection, err := dial(request)
	if err != nil {
		return nil, err
	}
	defer connection.Close()

	remote := withOptions(request, &rpc.RegisterResourceRequest{
		Type: request.GetType(), Name: request.GetName(), Parent: request.GetParent(), Remote: true, Object: request.GetInputs(),
		Provider: provider, Providers: request.GetProviders(), Dependencies: request.GetDependencies(), Aliases: request.GetAliases(),
		ParentStackTraceHandle: request.GetStackTraceHandle(),
	})
	answer, err := rpc.NewResourceMonitorClient(connection).RegisterResource(ctx, remote)
	if err != nil {
		return nil, err
	}
	return responseFor(answer.GetUrn(), answer.GetObject()), nil
}
