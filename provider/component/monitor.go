package component

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// monitor is the engine's side of a program. Only Construct is told where it is.
type monitor struct {
	rpc.ResourceMonitorClient
	run *program.Run
	// builtin refers to the provider of the engine's own functions. A call that leaves it to the engine to find that
	// may wait for a step, and so can't be made during one.
	builtin string
	// foreignOutputs holds what the stack has stored of the resources of other providers.
	foreignOutputs map[urn.URN]property.Value
	// links holds each dependency, so that the engine is asked once.
	links memo.Map[urn.URN, *dependency.Link]
}

// connect also starts to watch the program and reads the stack, on the first call.
func (r *Registrar) connect(ctx context.Context, request *rpc.ConstructRequest) (*monitor, error) {
	r.connecting.Lock()
	defer r.connecting.Unlock()
	if r.monitor != nil {
		return r.monitor, nil
	}
	connection, err := grpc.NewClient(request.GetMonitorEndpoint(), grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, fmt.Errorf("connecting to the engine: %w", err)
	}
	m := &monitor{ResourceMonitorClient: rpc.NewResourceMonitorClient(connection), run: r.Run, foreignOutputs: map[urn.URN]property.Value{}}

	// The first call makes the engine register it. Previews and updates must agree on that, or no saved plan would fit.
	builtin := resource.NewURN(tokens.QName(request.GetStack()), tokens.PackageName(request.GetProject()), "", "pulumi:providers:pulumi", "default")
	if answer, err := m.invoke(ctx, "getResource", "urn", string(builtin)); err == nil {
		m.builtin = string(builtin) + "::" + cmp.Or(props.Text(answer, "id"), plugin.UnknownStringValue)
	}
	if err := watch(ctx, m, request); err != nil {
		return nil, err
	}
	if m.builtin != "" {
		r.Run.SetStack(m.readStack(ctx, request))
	}
	r.monitor = m
	return m, nil
}

func (m *monitor) readStack(ctx context.Context, request *rpc.ConstructRequest) *program.Stack {
	stack := request.GetStack()
	if organization := request.GetOrganization(); organization != "" {
		stack = organization + "/" + request.GetProject() + "/" + stack
	}
	answer, err := m.invoke(ctx, "readStackResourceOutputs", "stackName", stack)
	resources := answer.Get("outputs")
	if !resources.IsMap() {
		return program.NewStack(nil, nil, cmp.Or(err, program.ErrNoAnswer))
	}
	terms, states := map[urn.URN]program.RemovalTerms{}, map[urn.URN]string{}
	for text := range resources.AsMap().All {
		name := urn.URN(text)
		var own program.RemovalTerms
		props.Recode(props.Plain(props.At(answer, "outputs", text, "outputs", removalOutput)), &own)
		terms[name] = own
		if !bringsObjects(name) {
			m.foreignOutputs[name] = props.At(answer, "outputs", text, "outputs")
		}
		if state := props.At(answer, "outputs", text, "outputs", output.Applied); state.IsString() && name.Type() == spec.Release {
			states[name] = state.AsString()
		}
	}
	return program.NewStack(terms, states, nil)
}

// invoke calls one of the engine's own functions, which take one text.
func (m *monitor) invoke(ctx context.Context, function, parameter, argument string) (property.Map, error) {
	arguments, err := props.Marshal(property.NewMap(map[string]property.Value{parameter: property.New(argument)}))
	if err != nil {
		return property.Map{}, err
	}
	response, err := m.Invoke(ctx, &rpc.ResourceInvokeRequest{Tok: "pulumi:pulumi:" + function, Args: arguments, Provider: m.builtin, AcceptResources: true})
	if err != nil {
		return property.Map{}, err
	}
	return props.Unmarshal(response.GetReturn())
}

// outputsOf returns the outputs of a resource that has had its turn in this run.
func (m *monitor) outputsOf(ctx context.Context, name urn.URN) (property.Map, error) {
	answer, err := m.invoke(ctx, "getResource", "urn", string(name))
	if err != nil {
		return property.Map{}, fmt.Errorf("reading the dependency %s: %w", name.Name(), err)
	}
	if state := answer.Get("state"); state.IsMap() {
		return state.AsMap(), nil
	}
	return property.Map{}, nil
}
