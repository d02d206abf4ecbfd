package provider

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// begin gives a call its context, which carries its messages. Defer end with the call's error, to remove the secrets from it.
func (h *provider) begin(ctx context.Context, name urn.URN) (call context.Context, end func(*error)) {
	call, stop := h.run.Begin(log.To(ctx, h.display(ctx, name), &redact.Set{}))
	return call, func(err *error) {
		stop()
		if *err != nil {
			*err = errors.New(printable(call, (*err).Error()))
		}
	}
}

// beginFor is begin for a call whose failure belongs in a resource's report. last says that it is a preview's last.
func (h *provider) beginFor(ctx context.Context, name urn.URN, last bool) (context.Context, func(*error)) {
	call, end := h.begin(ctx, name)
	return call, func(err *error) {
		*err = program.Conclude(call, h.run, name, last, *err)
		end(err)
	}
}

// decode is for inputs that have passed Check, perhaps that of an earlier version, and must not stand in the way of a destroy.
func decode(run *program.Run, raw property.Map) *input.Inputs {
	in, _ := input.Decode(raw, run.Files)
	return in
}

// checked returns inputs as Check has left them, so that their files are read once.
func checked(run *program.Run, name urn.URN, raw property.Map) *input.Inputs {
	if in := run.Checked(name); in != nil && in.Are(raw) {
		return in
	}
	return decode(run, raw)
}

// storedCall is for a refresh or a destroy, which go by the settings that the program last tried to apply.
func storedCall(ctx context.Context, run *program.Run, name urn.URN, raw, outputs property.Map) (program.Call, error) {
	if outputs.Len() == 0 {
		return program.Call{}, errors.New("the resource has no outputs: remove it with `pulumi state delete`")
	}
	state, err := output.State(outputs)
	if err != nil {
		return program.Call{}, err
	}
	return program.NewCall(ctx, run, name, decode(run, input.WithAttempted(raw, state.Attempted)), state), nil
}
