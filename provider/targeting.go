package provider

import (
	"context"
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/targeting"
)

var cliFlags = sync.OnceValue(targeting.OfParent)

// refuseIfExcluded is for a call that changes a Release. The engine applies --exclude to a Chart alone, where nothing happens.
func refuseIfExcluded(release resource.URN) error {
	if chart, inside := chartOf(release); inside && cliFlags().Excludes.Match(string(chart)) {
		return fmt.Errorf("--exclude names %s but not the Release inside it, which Pulumi would change. Nothing was done to it: add --exclude '%s'",
			chart.Name(), release)
	}
	return nil
}

// warnIfMissed is for a Chart whose Release the engine has passed over.
func (h *provider) warnIfMissed(ctx context.Context, chart resource.URN) {
	if h.host != nil && cliFlags().Targets.Match(string(chart)) {
		message := fmt.Sprintf("--target names %s but not the Release inside it, so nothing is done to that: add --target '%s'", chart.Name(), releaseOf(chart))
		_, _ = h.host.Log(ctx, &rpc.LogRequest{Severity: rpc.LogSeverity_WARNING, Urn: string(chart), Message: message})
	}
}
