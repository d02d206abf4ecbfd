package provider

import (
	"context"
	"fmt"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/output"
)

// read refreshes a Release, or imports one. Status and drift go in the outputs, since a refresh clears a resource's errors.
func (h *provider) read(ctx context.Context, request p.ReadRequest) (response p.ReadResponse, err error) {
	ctx, end := h.begin(ctx, request.Urn)
	defer end(&err)
	if request.Properties.Get(output.Applied).IsNull() {
		return importRelease(ctx, h.run, request)
	}
	call, err := storedCall(ctx, h.run, request.Urn, request.Inputs, request.Properties)
	if err != nil {
		return response, err
	}
	switch state, isRead, err := program.Refresh(ctx, call); {
	case !isRead:
		return p.ReadResponse{ID: request.ID, Inputs: request.Inputs, Properties: request.Properties}, nil
	case state == nil:
		return response, err
	default:
		return p.ReadResponse{ID: request.ID, Inputs: request.Inputs, Properties: output.Of(state)}, nil
	}
}

func importRelease(ctx context.Context, run *program.Run, request p.ReadRequest) (response p.ReadResponse, err error) {
	namespace, name, _ := strings.Cut(request.ID, "/")
	if namespace == "" || name == "" {
		return response, fmt.Errorf("%q is not a release's ID: write it as namespace/name", request.ID)
	}
	call := program.NewCall(ctx, run, request.Urn, decode(run, request.Inputs), nil)
	state, hasValues, err := program.Import(ctx, call, object.Release{Namespace: namespace, Name: name})
	if err != nil {
		return response, err
	}
	return p.ReadResponse{ID: request.ID, Inputs: input.Imported(request.Inputs, state.Status, hasValues), Properties: output.Of(state)}, nil
}
