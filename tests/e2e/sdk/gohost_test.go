package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// goHost stands in for Go's language host. Go's Automation API takes a function and so can't run a main package, but
// the CLI's --client flag, on which it is built, can.
type goHost struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	program string
	stack   *stack.Stack
	// plugin is what the SDK asks for. The engine looks for it before the program starts.
	plugin *pulumirpc.PackageDependency
}

// serveProgram returns the address for --client.
func serveProgram(t *testing.T, program string, s *stack.Stack) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var plugin struct{ Name, Version, Server string }
	require.NoError(t, json.Unmarshal([]byte(read(t, clone(t), "sdk/go/helmchain/pulumi-plugin.json")), &plugin))
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, &goHost{
		program: program, stack: s,
		plugin: &pulumirpc.PackageDependency{Kind: "resource", Name: plugin.Name, Version: plugin.Version, Server: plugin.Server},
	})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func (*goHost) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (h *goHost) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{Packages: []*pulumirpc.PackageDependency{h.plugin}}, nil
}

func (h *goHost) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	config, err := json.Marshal(request.Config)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, h.program)
	cmd.Dir = h.stack.Dir
	cmd.Env = append(h.stack.Environ(),
		"PULUMI_ORGANIZATION="+request.Organization, "PULUMI_PROJECT="+request.Project, "PULUMI_STACK="+request.Stack,
		"PULUMI_MONITOR="+request.MonitorAddress, "PULUMI_ENGINE="+request.Args[0],
		"PULUMI_CONFIG="+string(config), fmt.Sprint("PULUMI_DRY_RUN=", request.DryRun),
	)
	if output, err := cmd.CombinedOutput(); err != nil {
		return &pulumirpc.RunResponse{Error: fmt.Sprintf("%v: %s", err, output)}, nil
	}
	return &pulumirpc.RunResponse{}, nil
}
