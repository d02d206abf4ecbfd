package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// oldestCLI is the oldest version of the Pulumi CLI that the plugin works with.
const oldestCLI = "3.252.0"

// requireCLI refuses an older engine, which may close the plugin before that can warn of the data that a previewed deletion loses.
func requireCLI(ctx context.Context, engine rpc.EngineClient) error {
	_, err := engine.RequirePulumiVersion(ctx, &rpc.RequirePulumiVersionRequest{PulumiVersionRange: ">=" + oldestCLI})
	switch status.Code(err) {
	case codes.OK:
		return nil
	case codes.Unimplemented:
		return fmt.Errorf("helmchain needs the Pulumi CLI %s or later, and this one is older: upgrade it", oldestCLI)
	}
	return fmt.Errorf("helmchain needs the Pulumi CLI %s or later: %s", oldestCLI, status.Convert(err).Message())
}

// stopWithEngine calls stop once nothing answers at the engine's address. Pulumi's own check takes five minutes.
func stopWithEngine(ctx context.Context, address string, stop context.CancelFunc) error {
	return rpcutil.Healthcheck(ctx, address, 2*time.Second, stop)
}
