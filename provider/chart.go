package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// construct registers a Chart and its Release. The component exists because only Construct is told a resource's dependencies.
func (h *provider) construct(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	if request.GetType() != spec.Chart {
		return nil, fmt.Errorf("%s is not a component of this provider", request.GetType())
	}
	connection, err := grpc.NewClient(request.GetMonitorEndpoint(), grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, fmt.Errorf("connecting to the engine: %w", err)
	}
	defer connection.Close()
	monitor := rpc.NewResourceMonitorClient(connection)
	raw, err := unmarshal(request.GetInputs())
	if err != nil {
		return nil, err
	}
	// The Release's Check reports what is wrong with these, and with the chart.
	in, failures := decodeInputs(raw)
	fetched := make(chan struct{})
	go func() {
		defer close(fetched)
		if len(failures) == 0 {
			fetching, end := h.begin(ctx)
			_, err := h.fetch(fetching, in)
			end(&err)
		}
	}()

	chart, err := monitor.RegisterResource(ctx, componentRequest(request))
	if err != nil {
		return nil, err
	}
	releaseURN := releaseOf(resource.URN(chart.GetUrn()))
	dependencies := dependenciesOf(request)
	n := h.run.note(releaseURN)
	n.constructed, n.preview = true, request.GetDryRun()
	n.origin = object.Digest(slices.Sorted(slices.Values(request.GetInputDependencies()["kubeconfig"].GetUrns())))
	if n.links, err = h.links(ctx, monitor, dependencies); err != nil {
		return nil, err
	}
	if site := h.siteOf(releaseURN, in); n.preview && h.config.PreviewMode == alwaysConnect && !site.unknown {
		// Even when nothing has changed.
		if _, err := h.forPreview(ctx, site); err != nil {
			return nil, err
		}
	}
	<-fetched

	child, err := monitor.RegisterResource(ctx, h.releaseRequest(request, chart.GetUrn(), dependencies))
	if err != nil {
		return nil, err
	}
	outputs, err := unmarshal(child.GetObject())
	if err != nil {
		return nil, err
	}
	// A Release that --target leaves out is never checked.
	h.run.sight(object.Release{Namespace: textAt(outputs, "status", "namespace"), Name: textAt(outputs, "status", "name")})
	response := &rpc.ConstructResponse{Urn: chart.GetUrn(), StateDependencies: map[string]*rpc.ConstructResponse_PropertyDependencies{}}
	if response.State, err = marshal(chartOutputs(outputs, in, n)); err != nil {
		return nil, err
	}
	for _, output := range spec.ChartOutputs {
		response.StateDependencies[output.Name] = &rpc.ConstructResponse_PropertyDependencies{Urns: []string{chart.GetUrn(), child.GetUrn()}}
	}
	_, err = monitor.RegisterResourceOutputs(ctx, &rpc.RegisterResourceOutputsRequest{Urn: chart.GetUrn(), Outputs: response.State})
	return response, err
}

func releaseOf(chart resource.URN) resource.URN {
	return resource.NewURN(chart.Stack(), chart.Project(), chart.QualifiedType(), spec.Release, chart.Name())
}

func dependenciesOf(request *rpc.ConstructRequest) []string {
	urns := slices.Clone(request.GetDependencies())
	for _, input := range request.GetInputDependencies() {
		urns = append(urns, input.GetUrns()...)
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// chartOutputs are the Release's, with the Chart's dependencies and expectations added to `provides`.
func chartOutputs(release property.Map, in *inputs, n *note) property.Map {
	outputs := map[string]property.Value{}
	for _, output := range spec.ChartOutputs {
		if value, ok := release.GetOk(output.Name); ok {
			outputs[output.Name] = value
		}
	}
	if own := release.Get("provides"); own.IsMap() {
		apis, dependsOn := []string{}, []string{}
		recode(known(own.AsMap().Get("apis")), &apis)
		if expected, err := in.expectation(); err == nil {
			apis = append(apis, expected.awaited...)
		}
		for _, dependency := range n.links {
			dependsOn = append(dependsOn, string(dependency.urn))
		}
		outputs["provides"] = property.New(own.AsMap().Set("apis", toProperty(apis)).Set("dependsOn", toProperty(dependsOn)))
	}
	return property.NewMap(outputs)
}

var wire = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true}

func unmarshal(properties *structpb.Struct) (property.Map, error) {
	decoded, err := plugin.UnmarshalProperties(properties, wire)
	return resource.FromResourcePropertyMap(decoded), err
}

func marshal(properties property.Map) (*structpb.Struct, error) {
	return plugin.MarshalProperties(resource.ToResourcePropertyMap(properties), wire)
}
