package component

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// componentRequest has no inputs: the Release holds them, and secrets among them are marked only by its Check.
// Nor does it pass on the program's stack trace, which the engine only stores, and which can be a quarter of the state.
func componentRequest(request *rpc.ConstructRequest) *rpc.RegisterResourceRequest {
	return &rpc.RegisterResourceRequest{
		Type: request.GetType(), Name: request.GetName(), Parent: request.GetParent(), Object: &structpb.Struct{},
		Dependencies: request.GetDependencies(), Providers: request.GetProviders(),
		Aliases: request.GetAliases(), AliasSpecs: true, Protect: request.Protect, RetainOnDelete: request.RetainOnDelete,
		DeletedWith: request.GetDeletedWith(), AcceptSecrets: true, AcceptResources: true,
	}
}

// releaseRequest forwards the options that a child doesn't inherit.
func releaseRequest(request *rpc.ConstructRequest, provider program.Provider, chart string, dependencies []string) *rpc.RegisterResourceRequest {
	child := &rpc.RegisterResourceRequest{
		Type: spec.Release, Name: request.GetName(), Parent: chart, Custom: true, Object: releaseInputs(request),
		Provider: ownReference(request, provider),
		Protect:  request.Protect, RetainOnDelete: request.RetainOnDelete, DeletedWith: request.GetDeletedWith(),
		IgnoreChanges: request.GetIgnoreChanges(), ReplaceOnChanges: request.GetReplaceOnChanges(),
		// With the Chart among them, --replace reaches the Release.
		ReplaceWith:        append(slices.Clip(request.GetReplaceWith()), chart),
		ReplacementTrigger: request.GetReplacementTrigger(), AdditionalSecretOutputs: request.GetAdditionalSecretOutputs(),
		DeleteBeforeReplace: request.GetDeleteBeforeReplace(), DeleteBeforeReplaceDefined: request.DeleteBeforeReplace != nil,
		PropertyDependencies: map[string]*rpc.RegisterResourceRequest_PropertyDependencies{},
		AcceptSecrets:        true, AcceptResources: true, SupportsPartialValues: true, SupportsResultReporting: true, AliasSpecs: true,
	}
	for _, name := range dependencies {
		child.Dependencies = append(child.Dependencies, name)
		// The engine skips the dependents of a failed resource only if they name it.
		if urn.IsChart(name) {
			child.Dependencies = append(child.Dependencies, string(urn.ReleaseOf(urn.URN(name))))
		}
	}
	for _, alias := range formerReleases(request) {
		child.Aliases = append(child.Aliases, &rpc.Alias{Alias: &rpc.Alias_Urn{Urn: string(alias)}})
	}
	slices.Sort(child.Dependencies)
	child.Dependencies = slices.Compact(child.Dependencies)
	for name, input := range request.GetInputDependencies() {
		child.PropertyDependencies[name] = &rpc.RegisterResourceRequest_PropertyDependencies{Urns: input.GetUrns()}
	}
	if timeouts := request.GetCustomTimeouts(); timeouts != nil {
		child.CustomTimeouts = &rpc.RegisterResourceRequest_CustomTimeouts{Create: timeouts.GetCreate(), Update: timeouts.GetUpdate(), Delete: timeouts.GetDelete()}
	}
	// Nothing happens to the cluster in the Chart's own steps.
	if hooks := request.GetResourceHooks(); hooks != nil {
		child.Hooks = &rpc.RegisterResourceRequest_ResourceHooksBinding{
			BeforeCreate: hooks.GetBeforeCreate(), AfterCreate: hooks.GetAfterCreate(),
			BeforeUpdate: hooks.GetBeforeUpdate(), AfterUpdate: hooks.GetAfterUpdate(),
			BeforeDelete: hooks.GetBeforeDelete(), AfterDelete: hooks.GetAfterDelete(), OnError: hooks.GetOnError(),
		}
	}
	return child
}

// ownReference names this very instance, so that a Release is served by the process that holds its dependencies.
func ownReference(request *rpc.ConstructRequest, provider program.Provider) string {
	// A provider that was renamed is still configured under its old name.
	explicit := request.GetProviders()[spec.Package]
	if provider.ID == "" || strings.HasSuffix(explicit, provider.ID) {
		return explicit
	}
	return string(provider.URN) + "::" + provider.ID
}

// formerReleases gives the Release an alias for each of the Chart's. The engine derives them only if the Chart itself
// matched by alias, and after a refused rename the state already holds the Chart under its new name.
func formerReleases(request *rpc.ConstructRequest) (aliases []urn.URN) {
	for _, alias := range request.GetAliases() {
		chart, was := urn.URN(alias.GetUrn()), alias.GetSpec()
		if was != nil {
			parent := urn.AsParent(cmp.Or(was.GetParentUrn(), request.GetParent()))
			if was.GetNoParent() {
				parent = ""
			}
			chart = resource.CreateURN(cmp.Or(was.GetName(), request.GetName()), cmp.Or(was.GetType(), request.GetType()), parent,
				cmp.Or(was.GetProject(), request.GetProject()), cmp.Or(was.GetStack(), request.GetStack()))
		}
		if chart.IsValid() {
			aliases = append(aliases, urn.ReleaseOf(chart))
		}
	}
	return aliases
}

// releaseInputs are the component's, with a mark for those of a Manifests.
func releaseInputs(request *rpc.ConstructRequest) *structpb.Struct {
	if request.GetType() != spec.Manifests {
		return request.GetInputs()
	}
	fields := map[string]*structpb.Value{input.ManifestsMark: structpb.NewBoolValue(true)}
	maps.Copy(fields, request.GetInputs().GetFields())
	return &structpb.Struct{Fields: fields}
}
