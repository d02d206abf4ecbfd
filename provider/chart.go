package provider

import (
	"cmp"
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

// componentRequest has no inputs: the Release holds them, and secrets among them are marked only by its Check.
func componentRequest(request *rpc.ConstructRequest) *rpc.RegisterResourceRequest {
	component := &rpc.RegisterResourceRequest{
		Type: spec.Chart, Name: request.GetName(), Parent: request.GetParent(), Object: &structpb.Struct{},
		Dependencies: request.GetDependencies(), Providers: request.GetProviders(),
		Aliases: request.GetAliases(), AliasSpecs: true, Protect: request.Protect, RetainOnDelete: request.RetainOnDelete,
		DeletedWith: request.GetDeletedWith(), ParentStackTraceHandle: request.GetStackTraceHandle(),
		AcceptSecrets: true, AcceptResources: true,
	}
	if hooks := request.GetResourceHooks(); hooks != nil {
		component.Hooks = &rpc.RegisterResourceRequest_ResourceHooksBinding{
			BeforeCreate: hooks.GetBeforeCreate(), AfterCreate: hooks.GetAfterCreate(),
			BeforeUpdate: hooks.GetBeforeUpdate(), AfterUpdate: hooks.GetAfterUpdate(),
			BeforeDelete: hooks.GetBeforeDelete(), AfterDelete: hooks.GetAfterDelete(), OnError: hooks.GetOnError(),
		}
	}
	return component
}

// releaseRequest forwards the options that a child doesn't inherit. The engine derives its aliases from the Chart's.
func (h *provider) releaseRequest(request *rpc.ConstructRequest, chart string, dependencies []string) *rpc.RegisterResourceRequest {
	child := &rpc.RegisterResourceRequest{
		Type: spec.Release, Name: request.GetName(), Parent: chart, Custom: true, Object: request.GetInputs(),
		// This very instance, so that the Release is served by the process that holds its dependencies.
		Provider: cmp.Or(h.reference, request.GetProviders()[spec.Package]),
		Protect:  request.Protect, RetainOnDelete: request.RetainOnDelete, DeletedWith: request.GetDeletedWith(),
		IgnoreChanges: request.GetIgnoreChanges(), ReplaceOnChanges: request.GetReplaceOnChanges(), ReplaceWith: request.GetReplaceWith(),
		ReplacementTrigger: request.GetReplacementTrigger(), AdditionalSecretOutputs: request.GetAdditionalSecretOutputs(),
		DeleteBeforeReplace: request.GetDeleteBeforeReplace(), DeleteBeforeReplaceDefined: request.DeleteBeforeReplace != nil,
		PropertyDependencies: map[string]*rpc.RegisterResourceRequest_PropertyDependencies{},
		AcceptSecrets:        true, AcceptResources: true, SupportsPartialValues: true, SupportsResultReporting: true, AliasSpecs: true,
	}
	for _, urn := range dependencies {
		child.Dependencies = append(child.Dependencies, urn)
		// The engine skips the dependents of a failed resource only if they name it.
		if dependency := resource.URN(urn); dependency.Type() == spec.Chart {
			child.Dependencies = append(child.Dependencies, string(releaseOf(dependency)))
		}
	}
	slices.Sort(child.Dependencies)
	child.Dependencies = slices.Compact(child.Dependencies)
	for name, input := range request.GetInputDependencies() {
		child.PropertyDependencies[name] = &rpc.RegisterResourceRequest_PropertyDependencies{Urns: input.GetUrns()}
	}
	if timeouts := request.GetCustomTimeouts(); timeouts != nil {
		child.CustomTimeouts = &rpc.RegisterResourceRequest_CustomTimeouts{Create: timeouts.GetCreate(), Update: timeouts.GetUpdate(), Delete: timeouts.GetDelete()}
	}
	return child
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
		var provided provides
		recode(known(own), &provided)
		if expected, err := in.expectation(); err == nil {
			provided.APIs = append(provided.APIs, expected.awaited...)
		}
		for _, dependency := range n.links {
			provided.DependsOn = append(provided.DependsOn, string(dependency.urn))
		}
		outputs["provides"] = toProperty(provided)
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
