package provider

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

func (h *provider) create(ctx context.Context, request p.CreateRequest) (response p.CreateResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, request.DryRun)
	defer end(&err)
	in := checked(h.run, request.Urn, request.Properties)
	if !request.DryRun {
		response.ID = in.Release.String()
	}
	how := program.Write{Preview: request.DryRun, Timeout: props.Seconds(request.Timeout)}
	written, err := program.Create(ctx, program.NewCall(ctx, h.run, request.Urn, in, nil), how)
	response.Properties, response.PartialState = outputsOf(ctx, written, in, nil, err)
	return response, err
}

func (h *provider) update(ctx context.Context, request p.UpdateRequest) (response p.UpdateResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, request.DryRun)
	defer end(&err)
	state, err := output.State(request.State)
	if err != nil {
		return response, err
	}
	in := checked(h.run, request.Urn, request.Inputs)
	how := program.Write{Preview: request.DryRun, Timeout: props.Seconds(request.Timeout)}
	written, err := program.Update(ctx, program.NewCall(ctx, h.run, request.Urn, in, state), decode(h.run, request.OldInputs), how)
	response.Properties, response.PartialState = outputsOf(ctx, written, in, state, err)
	return response, err
}

// outputsOf has the engine store what a failed call has written, with its error.
func outputsOf(ctx context.Context, written program.Written, in *input.Inputs, prior *release.State, err error) (property.Map, *p.InitializationFailed) {
	switch {
	case written.State != nil && err != nil:
		return output.Of(written.State), &p.InitializationFailed{Reasons: []string{printable(ctx, err.Error())}}
	case written.State != nil:
		return output.Of(written.State), nil
	case err != nil:
		return property.Map{}, nil
	case written.Forecast != nil:
		return output.Forecast(in, written.Forecast), nil
	}
	return output.Unknown(in, prior), nil
}
