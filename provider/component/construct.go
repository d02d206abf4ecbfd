// Package component is the Chart and the Manifests: components around one Release. They exist because only Construct is
// told a resource's dependencies.
package component

import (
	"context"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/typed"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Registrar serves the Construct calls of one run.
type Registrar struct {
	Run *program.Run
	// Engine is nil if the plugin was started by hand, for a debugger.
	Engine rpc.EngineClient
	Typed  typed.Extensions

	connecting sync.Mutex
	monitor    *monitor
}

// Construct registers a Chart and its Release.
func (r *Registrar) Construct(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	if request.GetType() == probeType {
		return answerProbe(request), nil
	}
	if !urn.IsComponent(tokens.Type(request.GetType())) {
		return r.constructTyped(ctx, request)
	}
	if err := program.Start(r.Run, request.GetDryRun(), request.GetConfig()[spec.Package+":reportDir"]); err != nil {
		return nil, err
	}
	if err := program.StartRecheck(r.Run, request.GetConfig()[spec.Package+":"+spec.Recheck]); err != nil {
		return nil, err
	}
	m, err := r.connect(ctx, request)
	if err != nil {
		return nil, err
	}
	raw, err := props.Unmarshal(releaseInputs(request))
	if err != nil {
		return nil, err
	}
	// The Release's Check reports what is wrong with these.
	in, failures := input.Decode(raw, r.Run.Files)
	program.SettleHelm(in, r.Run.Config)

	parent := urn.AsParent(request.GetParent())
	expected := urn.ReleaseOf(resource.CreateURN(request.GetName(), request.GetType(), parent, request.GetProject(), request.GetStack()))
	if err := r.refuseIfMissed(ctx, expected, parent); err != nil {
		return nil, err
	}
	var fetching sync.WaitGroup
	if len(failures) == 0 {
		fetching.Go(func() { program.Prefetch(ctx, r.Run, expected, in) })
	}
	chart, err := m.RegisterResource(ctx, componentRequest(request))
	if err != nil {
		return nil, err
	}
	name := urn.ReleaseOf(urn.URN(chart.GetUrn()))
	if len(failures) == 0 {
		program.Await(r.Run, name, in)
	}
	declaration, dependencies, err := describe(ctx, m, request)
	if err != nil {
		return nil, err
	}
	if declaration.Preview && program.ChecksImages(r.Run, in) {
		declaration.ImageBuilders = imageBuilders(ctx, m, dependencies)
	}
	program.Declare(r.Run, name, declaration)
	fetching.Wait()
	if len(failures) == 0 {
		program.ExpectDiff(ctx, r.Run, name, in)
	}

	outputs, err := registerRelease(ctx, m, name, releaseRequest(request, r.Run.Provider, chart.GetUrn(), dependencies))
	if err != nil {
		return nil, err
	}
	return complete(ctx, m, chart.GetUrn(), chartOutputs(outputs, in, declaration), removalTerms(r.Run, in, request.GetRetainOnDelete()))
}

// refuseIfMissed is for a Chart that --target asks for, and whose Release the engine would pass over.
func (r *Registrar) refuseIfMissed(ctx context.Context, name, parent urn.URN) error {
	flags := r.Run.Flags
	component, missed := flags.Missed(name, r.Run.Around(string(parent)))
	// The engine creates nothing in a new component unless that is a target too, so it may be named for the sake of another.
	mayServeAnother := component != "" && len(flags.Targets) > 1 && !r.Run.Stack().Has(component)
	if !mayServeAnother || r.Engine == nil {
		return missed
	}
	return r.Warn(ctx, name, missed.Error())
}

// Warn is for the calls to which the library gives no logger. It does what the provider's display does for all others.
func (r *Registrar) Warn(ctx context.Context, about urn.URN, message string) error {
	if err := r.Run.Warned(program.SubjectOf(about), message); err != nil || r.Engine == nil {
		return err
	}
	_, err := r.Engine.Log(ctx, &rpc.LogRequest{Severity: rpc.LogSeverity_WARNING, Message: message})
	return err
}

// describe gathers what the program says of a Chart, and the resources that its Release comes after.
func describe(ctx context.Context, m *monitor, request *rpc.ConstructRequest) (d program.Declaration, after []string, err error) {
	d = program.Declaration{
		Preview: request.GetDryRun(), Parent: string(urn.AsParent(request.GetParent())), Aliases: formerReleases(request),
		DeleteBeforeReplace: request.DeleteBeforeReplace, ReplaceOnChanges: request.GetReplaceOnChanges(), Retained: request.GetRetainOnDelete(),
		KubeconfigOrigin: object.Digest(slices.Sorted(slices.Values(request.GetInputDependencies()["kubeconfig"].GetUrns()))),
	}
	if after, err = dependenciesOf(ctx, m, request); err != nil {
		return d, nil, err
	}
	if d.Dependencies, err = linksTo(ctx, m, after); err != nil {
		return d, nil, err
	}
	if d.Surroundings, err = surroundingsOf(ctx, m, request, after); err != nil {
		return d, nil, err
	}
	if d.Kubernetes, err = kubernetesProviderOf(ctx, m, request); err != nil {
		return d, nil, err
	}
	if d.Kubernetes != nil && d.Kubernetes.URN != "" {
		// So that a destroy comes to the release before it comes to the cluster.
		after = append(after, string(d.Kubernetes.URN))
	}
	return d, after, nil
}

// registerRelease returns the Release's outputs once it has had its turn.
func registerRelease(ctx context.Context, m *monitor, name urn.URN, request *rpc.RegisterResourceRequest) (property.Map, error) {
	answer, err := m.RegisterResource(ctx, request)
	if err != nil || answer.GetResult() != rpc.Result_SUCCESS {
		program.Fail(m.run, name)
	}
	if err != nil {
		return property.Map{}, err
	}
	outputs, err := props.Unmarshal(answer.GetObject())
	if err != nil {
		return outputs, err
	}
	var brought *dependency.Link
	if outputs.Get("provides").IsMap() {
		brought = releaseLink(name, outputs)
	}
	return outputs, program.Finish(ctx, m.run, name, brought)
}
