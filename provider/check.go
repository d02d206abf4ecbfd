package provider

import (
	"context"
	"slices"

	p "github.com/pulumi/pulumi-go-provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// check validates a Release's inputs, and completes them. Checks run one at a time, so slow work belongs in the other calls.
func (h *provider) check(ctx context.Context, request p.CheckRequest) (response p.CheckResponse, err error) {
	if h.run.WasImported(request.Urn) && request.Inputs.Equals(request.State) {
		// `pulumi import` checks what Read has just made up, and a record doesn't say where its chart is to be found.
		return p.CheckResponse{Inputs: request.Inputs}, nil
	}
	ctx, end := h.beginFor(ctx, request.Urn, false)
	defer end(&err)
	program.Attach(h.run, request.Urn, h.display(ctx, request.Urn))

	var before *input.Inputs
	if request.State.Len() > 0 {
		before = decode(h.run, request.State)
	}
	// Diff reports a state that can't be read.
	outputs, _ := props.Unmarshal(ctx.Value(rawRequest{}).(*rpc.CheckRequest).GetOldOutputs())
	state, _ := output.State(outputs)

	given := input.ToCheck(request.Inputs, request.State, h.run.Declared(request.Urn))
	in, failures := input.Decode(given, h.run.Files)
	if len(failures) == 0 {
		failures, err = program.Check(ctx, h.run, request.Urn, in, before, state)
	}
	if len(failures) == 0 && err == nil {
		return p.CheckResponse{Inputs: input.ForState(ctx, in, request.State, h.run.Flags, h.run.Config.Offline)}, nil
	}
	program.Refuse(ctx, h.run, request.Urn, state, failures)
	// Outside a preview the engine would complain of an unknown among the added inputs, and drop the failures.
	return p.CheckResponse{Inputs: input.Shield(given), Failures: withoutSecretsIn(ctx, in.Fields(), failures)}, err
}

// withoutSecretsIn removes secrets from failures. The engine quotes the unchecked value of a failure's property,
// so one that may hold a credential, or that is misspelt, is named in the reason alone.
func withoutSecretsIn(ctx context.Context, fields []spec.Field, failures []p.CheckFailure) []p.CheckFailure {
	for i, failure := range failures {
		failures[i].Reason = printable(ctx, failure.Reason)
		name := tree.Top(failure.Property)
		if !slices.ContainsFunc(fields, func(f spec.Field) bool { return f.Name == name && !f.Confidential }) {
			failures[i].Property = ""
		}
	}
	return failures
}
