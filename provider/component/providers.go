package component

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// kubernetesProviderOf returns the provider of pulumi-kubernetes that applies to a Chart, or nil.
func kubernetesProviderOf(ctx context.Context, m *monitor, request *rpc.ConstructRequest) (*program.KubernetesProvider, error) {
	reference, err := peerReference(ctx, m, request)
	if err != nil {
		return nil, err
	}
	end := strings.LastIndex(reference, resource.URNNameDelimiter)
	if end < 0 {
		return defaultKubernetesProvider(request, m.run.Config), nil
	}
	name := urn.URN(reference[:end])
	settings, err := m.outputsOf(ctx, name)
	return kubernetesProvider(name, settings), err
}

// defaultKubernetesProvider is nil unless the stack's kubernetes: config chooses a cluster, and helmchain's own settings don't.
func defaultKubernetesProvider(request *rpc.ConstructRequest, config spec.Config) *program.KubernetesProvider {
	var settings property.Map
	for _, name := range []string{"kubeconfig", "context", "cluster", "namespace"} {
		key := peerPackage + ":" + name
		if text, set := request.GetConfig()[key]; set {
			settings = settings.Set(name, property.New(text).WithSecret(slices.Contains(request.GetConfigSecretKeys(), key)))
		}
	}
	if settings.Delete("namespace").Len() == 0 || config.Kube.Kubeconfig+config.Kube.Context != "" {
		return nil
	}
	return kubernetesProvider("", settings)
}

func kubernetesProvider(name urn.URN, settings property.Map) *program.KubernetesProvider {
	settings = input.WithKubeconfigAsText(settings)
	isUnknown := func(name string) bool { return settings.Get(name).IsComputed() }
	k := &program.KubernetesProvider{
		URN: name, Namespace: props.Text(settings, "namespace"), UnknownNamespace: isUnknown("namespace"),
		Unknown:       slices.ContainsFunc([]string{"kubeconfig", "context", "cluster"}, isUnknown),
		SecretContext: settings.Get("context").Secret(), EmptyKubeconfig: input.HasEmptyKubeconfig(settings),
		RendersYAML: props.Text(settings, "renderYamlToDirectory") != "",
	}
	chosen := spec.KubernetesSettings{Kubeconfig: props.Text(settings, "kubeconfig"), Context: props.Text(settings, "context"), Cluster: props.Text(settings, "cluster")}
	if !k.Unknown && chosen != (spec.KubernetesSettings{}) {
		k.Settings = &chosen
	}
	return k
}

// probeType is a component that is constructed and never registered, so it has no step and no state. Only transforms see it.
const probeType = spec.Package + ":index:StandIn"

// peerReference returns the kubernetes provider of a Chart or of its ancestors, or "".
// The engine adds the ancestors' providers to a component's own, but Pulumi YAML declares a Chart as a custom resource.
// A probe in the Chart's place is given them.
func peerReference(ctx context.Context, m *monitor, request *rpc.ConstructRequest) (string, error) {
	if own := request.GetProviders()[peerPackage]; own != "" || urn.AsParent(request.GetParent()) == "" {
		return own, nil
	}
	answer, err := m.RegisterResource(ctx, &rpc.RegisterResourceRequest{
		Type: probeType, Name: request.GetName(), Parent: request.GetParent(), Remote: true, Provider: ownReference(request, m.run.Provider), Object: &structpb.Struct{},
	})
	if err != nil {
		return "", fmt.Errorf("asking for the providers of the parent: %w", err)
	}
	return answer.GetObject().GetFields()[peerPackage].GetStringValue(), nil
}

func answerProbe(request *rpc.ConstructRequest) *rpc.ConstructResponse {
	reference := structpb.NewStringValue(request.GetProviders()[peerPackage])
	return &rpc.ConstructResponse{State: &structpb.Struct{Fields: map[string]*structpb.Value{peerPackage: reference}}}
}
