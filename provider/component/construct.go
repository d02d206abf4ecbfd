package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// construct registers a Chart and its Release. The component exists because only Construct is told a resource's dependencies.
func (h *provider) construct(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	if request.GetType() == standInType {
		return answerStandIn(request), nil
	}
	if !isComponent(tokens.Type(request.GetType())) {
		return nil, fmt.Errorf("%s is not a component of this provider", request.GetType())
	}
	h.called.Store(true)
	monitor, err := h.connectMonitor(ctx, request)
	if err != nil {
		return nil, err
	}
	h.reporting.ofStack.Store(new(request.GetConfig()[spec.Package+":reportDir"]))
	if !request.GetDryRun() {
		h.reporting.applying.Store(true)
	} else if err := h.openReport(); err != nil {
		return nil, err
	}
	if request.GetType() == spec.Manifests {
		fields := map[string]*structpb.Value{manifestsInput: structpb.NewBoolValue(true)}
		maps.Copy(fields, request.GetInputs().GetFields())
		request.Inputs = &structpb.Struct{Fields: fields}
	}
	raw, err := unmarshal(request.GetInputs())
	if err != nil {
		return nil, err
	}
	// The Release's Check reports what is wrong with these, and with the chart.
	in, failures := decodeInputs(raw)
	h.settleHelm(in)
	parent := asParent(request.GetParent())
	declared := resource.CreateURN(request.GetName(), request.GetType(), parent, request.GetProject(), request.GetStack())
	fetched := make(chan struct{})
	go func() {
		defer close(fetched)
		if len(failures) == 0 {
			fetching, end := h.begin(ctx)
			err := h.prefetch(fetching, releaseOf(declared), in)
			end(&err)
		}
	}()

	if err := h.refuseIfMissed(ctx, monitor, releaseOf(declared), string(parent)); err != nil {
		return nil, err
	}
	chart, err := monitor.RegisterResource(ctx, componentRequest(request))
	if err != nil {
		return nil, err
	}
	releaseURN := releaseOf(resource.URN(chart.GetUrn()))
	if len(failures) == 0 {
		h.program.locked(func() { h.program.waiting[releaseURN] = in })
	}
	dependencies, err := h.dependenciesOf(ctx, monitor, request)
	if err != nil {
		return nil, err
	}
	n := h.note(releaseURN)
	n.constructed = true
	n.parent = string(parent)
	n.preview = request.GetDryRun()
	n.deleteBeforeReplace = request.DeleteBeforeReplace
	n.replaceOnChanges = request.GetReplaceOnChanges()
	n.origin = object.Digest(slices.Sorted(slices.Values(request.GetInputDependencies()["kubeconfig"].GetUrns())))
	if n.links, err = h.linksTo(ctx, monitor, dependencies); err != nil {
		return nil, err
	}
	if n.lender, err = h.lenderOf(ctx, monitor, request); err != nil {
		return nil, err
	}
	if n.lender != nil && n.lender.urn != "" {
		// So that a destroy comes to the release before it comes to the cluster.
		dependencies = append(dependencies, string(n.lender.urn))
	}
	registration := h.releaseRequest(request, chart.GetUrn(), dependencies)
	for _, alias := range registration.GetAliases() {
		n.aliases = append(n.aliases, object.Digest(alias.GetUrn()))
	}
	if n.preview {
		h.declare(ctx, append([]string{object.Digest(releaseURN)}, n.aliases...))
	}
	<-fetched

	child, err := monitor.RegisterResource(ctx, registration)
	if err != nil || child.GetResult() != rpc.Result_SUCCESS {
		h.noteFailure(releaseURN)
	}
	if err != nil {
		return nil, err
	}
	if n.preview && !n.filed {
		if err := h.file(releaseURN); err != nil {
			return nil, err
		}
	}
	outputs, err := unmarshal(child.GetObject())
	if err != nil {
		return nil, err
	}
	h.offer(releaseURN, outputs)
	response := &rpc.ConstructResponse{Urn: chart.GetUrn(), StateDependencies: map[string]*rpc.ConstructResponse_PropertyDependencies{}}
	outputs = chartOutputs(outputs, in, n)
	if response.State, err = marshal(outputs); err != nil {
		return nil, err
	}
	stored, err := marshal(h.withRemovalTerms(outputs, request, in))
	if err != nil {
		return nil, err
	}
	for _, output := range spec.ChartOutputs {
		response.StateDependencies[output.Name] = &rpc.ConstructResponse_PropertyDependencies{Urns: []string{chart.GetUrn(), child.GetUrn()}}
	}
	_, err = monitor.RegisterResourceOutputs(ctx, &rpc.RegisterResourceOutputsRequest{Urn: chart.GetUrn(), Outputs: stored})
	h.run.Finish(chart.GetUrn())
	return response, err
}

// declare tells a preview that the program has a Release, which is never checked if --target leaves it out.
func (h *provider) declare(ctx context.Context, names []string) {
	h.run.Declare(names...)
	if h.run.Volunteer() {
		h.monitor.Load().stack(ctx)
		h.reporter.Store(true)
	}
}

// chartOutputs are the Release's, with the Chart's dependencies and expectations added to `provides`.
func chartOutputs(release property.Map, in *inputs, n *note) property.Map {
	// An earlier version stored none of these.
	outputs := map[string]property.Value{}
	if _, exists := release.GetOk("status"); exists {
		outputs["name"] = at(release, "status", "name")
		outputs["namespace"] = at(release, "status", "namespace")
		outputs["exported"] = property.New(property.Map{})
	}
	for _, output := range spec.ChartOutputs {
		if value, ok := release.GetOk(output.Name); ok {
			outputs[output.Name] = value
		}
	}
	if own := release.Get("provides"); own.IsMap() {
		apis, dependsOn := []string{}, []string{}
		recode(known(own.AsMap().Get("apis")), &apis)
		if expected, err := in.expectation(); err == nil {
			apis = append(apis, expected.Awaited...)
		}
		for _, link := range n.links {
			dependsOn = append(dependsOn, link.ID)
		}
		outputs["provides"] = property.New(own.AsMap().Set("apis", toProperty(apis)).Set("dependsOn", toProperty(dependsOn))).WithSecret(own.Secret())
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
