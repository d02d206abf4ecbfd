package provider

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/reason"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func (h *provider) diff(ctx context.Context, request p.DiffRequest) (response p.DiffResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, false)
	defer end(&err)
	state, err := output.State(request.State)
	if err != nil {
		return response, err
	}
	in, before := checked(h.run, request.Urn, request.Inputs), decode(h.run, request.OldInputs)
	difference, err := program.Diff(ctx, program.NewCall(ctx, h.run, request.Urn, in, state), before, request.IgnoreChanges)

	shown := detailedDiff(difference, in.Fields(), request.OldInputs, request.Inputs)
	return p.DiffResponse{HasChanges: len(difference.Reasons)+len(shown) > 0, DetailedDiff: shown, DeleteBeforeReplace: difference.DeleteFirst}, err
}

// detailedDiff shows the inputs behind a difference, and those that a Chart's replaceOnChanges names.
// The engine applies that option only to what is shown, so never to an input that makes no update, nor inside a secret.
func detailedDiff(d program.Difference, fields []spec.Field, before, after property.Map) map[string]p.PropertyDiff {
	shown := map[string]p.PropertyDiff{}
	for _, name := range d.Replaces {
		shown[name] = p.PropertyDiff{Kind: props.DiffKind(before.Get(name), after.Get(name)) + "&replace", InputDiff: true}
	}
	for _, why := range d.Reasons {
		for _, name := range why.Properties {
			if name == reason.Drift {
				shown[name] = p.PropertyDiff{Kind: p.Delete}
			}
			for _, change := range props.Changes(name, before, after) {
				shown[change.Shown] = p.PropertyDiff{Kind: change.Kind, InputDiff: true}
			}
		}
	}
	if len(d.ReplaceOnChanges) == 0 {
		return shown
	}
	for _, f := range fields {
		for _, change := range props.Changes(f.Name, before, after) {
			if !f.Internal && change.Replaces(d.ReplaceOnChanges) {
				shown[change.Shown] = p.PropertyDiff{Kind: change.Kind + "&replace", InputDiff: true}
			}
		}
	}
	return shown
}
