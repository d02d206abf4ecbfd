package provider

import (
	"context"
	"fmt"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// standInType is a component that is constructed and never registered, so it has no step and no state. Only transforms see it.
const standInType = spec.Package + ":index:StandIn"

const peerPackage = "kubernetes"

// peerReference returns the kubernetes provider of a Chart or of its ancestors, or "".
// The engine adds the ancestors' providers to a component's own, but Pulumi YAML declares a Chart as a custom resource.
// A stand-in in the Chart's place is given them.
func (h *provider) peerReference(ctx context.Context, m *monitor, request *rpc.ConstructRequest) (string, error) {
	if own := request.GetProviders()[peerPackage]; own != "" || asParent(request.GetParent()) == "" {
		return own, nil
	}
	answer, err := m.RegisterResource(ctx, &rpc.RegisterResourceRequest{
		Type: standInType, Name: request.GetName(), Parent: request.GetParent(), Remote: true, Provider: h.ownReference(request), Object: &structpb.Struct{},
	})
	if err != nil {
		return "", fmt.Errorf("asking for the providers of the parent: %w", err)
	}
	return answer.GetObject().GetFields()[peerPackage].GetStringValue(), nil
}

func answerStandIn(request *rpc.ConstructRequest) *rpc.ConstructResponse {
	reference := structpb.NewStringValue(request.GetProviders()[peerPackage])
	return &rpc.ConstructResponse{State: &structpb.Struct{Fields: map[string]*structpb.Value{peerPackage: reference}}}
}
