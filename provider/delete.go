package provider

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

func (h *provider) delete(ctx context.Context, request p.DeleteRequest) (err error) {
	ctx, end := h.begin(ctx, request.Urn)
	defer end(&err)
	call, err := storedCall(ctx, h.run, request.Urn, request.OldInputs, request.Properties)
	if err != nil {
		return err
	}
	return program.Delete(ctx, call, props.Seconds(request.Timeout))
}
