package provider

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// monitor is the engine's side of a program. Only Construct is told where it is.
type monitor struct {
	rpc.ResourceMonitorClient
	// stackName is the stack's full name.
	stackName string
	// builtin refers to the provider of the engine's own functions. A call that leaves it to the engine to find that
	// may wait for a step, and so can't be made during one.
	builtin string

	reading sync.Once
	stored  storedStack
}

func (h *provider) connectMonitor(ctx context.Context, request *rpc.ConstructRequest) (*monitor, error) {
	h.connecting.Lock()
	defer h.connecting.Unlock()
	if m := h.monitor.Load(); m != nil {
		return m, nil
	}
	connection, err := grpc.NewClient(request.GetMonitorEndpoint(), grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, fmt.Errorf("connecting to the engine: %w", err)
	}
	m := &monitor{ResourceMonitorClient: rpc.NewResourceMonitorClient(connection), stackName: request.GetStack()}
	if organization := request.GetOrganization(); organization != "" {
		m.stackName = organization + "/" + request.GetProject() + "/" + m.stackName
	}
	// The first call makes the engine register it. Previews and updates must agree on that, or no saved plan would fit.
	urn := resource.NewURN(tokens.QName(request.GetStack()), tokens.PackageName(request.GetProject()), "", "pulumi:providers:pulumi", "default")
	if answer, err := m.invoke(ctx, "getResource", "urn", string(urn)); err == nil {
		m.builtin = string(urn) + "::" + cmp.Or(textAt(answer, "id"), plugin.UnknownStringValue)
	}
	if err := h.watch(ctx, m, request); err != nil {
		return nil, err
	}
	h.monitor.Store(m)
	return m, nil
}

// invoke calls one of the engine's own functions, which take one text.
func (m *monitor) invoke(ctx context.Context, function, parameter, argument string) (property.Map, error) {
	arguments, err := marshal(property.NewMap(map[string]property.Value{parameter: property.New(argument)}))
	if err != nil {
		return property.Map{}, err
	}
	response, err := m.Invoke(ctx, &rpc.ResourceInvokeRequest{Tok: "pulumi:pulumi:" + function, Args: arguments, Provider: m.builtin, AcceptResources: true})
	if err != nil {
		return property.Map{}, err
	}
	return unmarshal(response.GetReturn())
}

// outputsOf returns the outputs of a resource that has had its turn in this run.
func (m *monitor) outputsOf(ctx context.Context, urn resource.URN) (property.Map, error) {
	answer, err := m.invoke(ctx, "getResource", "urn", string(urn))
	if err != nil {
		return property.Map{}, fmt.Errorf("reading the dependency %s: %w", urn.Name(), err)
	}
	if state := answer.Get("state"); state.IsMap() {
		return state.AsMap(), nil
	}
	return property.Map{}, nil
}
