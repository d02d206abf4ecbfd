package provider

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// engineOf answers as the CLI of a version does. One without a version is too old to be asked.
type engineOf struct {
	rpc.EngineClient
	version string
}

func (e engineOf) RequirePulumiVersion(_ context.Context, request *rpc.RequirePulumiVersionRequest, _ ...grpc.CallOption,
) (*rpc.RequirePulumiVersionResponse, error) {
	if e.version == "" {
		return nil, status.Error(codes.Unimplemented, "unknown method")
	}
	return &rpc.RequirePulumiVersionResponse{}, plugin.ValidatePulumiVersionRange(request.GetPulumiVersionRange(), e.version)
}

func TestAnOlderCLIIsRefused(t *testing.T) {
	t.Parallel()
	for _, version := range []string{oldestCLI, "3.280.0-alpha.1", "4.0.0"} {
		assert.NoError(t, requireCLI(t.Context(), engineOf{version: version}))
	}
	for _, version := range []string{"", "3.251.0"} {
		assert.ErrorContains(t, requireCLI(t.Context(), engineOf{version: version}), "needs the Pulumi CLI "+oldestCLI)
	}
}
