// Package langhost stands in for Pulumi's language hosts for Python, Go and Node.js, whose modules can't be built here.
// It generates SDKs with Pulumi's own generators and runs programs on Pulumi's own runtimes, so `pulumi package add`,
// `pulumi install` and `pulumi up` work through the real CLI. It installs nothing from a registry.
package langhost

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// A language is what differs between the hosts. Each serves one project.
type language interface {
	generate(pkg *schema.Package, request *rpc.GeneratePackageRequest, loader schema.ReferenceLoader) (map[string][]byte, error)
	// link records an SDK, by its path in the project, as a dependency.
	link(sdk string) error
	install() error
	// plugins returns what the installed SDKs ask for.
	plugins() ([]*plugin.PulumiPluginJSON, error)
	// program returns a command whose Env holds only what the language adds.
	program(ctx context.Context, request *rpc.RunRequest, engine string) (*exec.Cmd, error)
}

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	language  language
	workspace *stack.Workspace
	// engine is the address of the command that is running. A stack runs one at a time.
	engine atomic.Value
}

// Serve makes a workspace's project one of the runtime python, go or nodejs, and serves that from this process until
// stop is called. The CLI then connects to it instead of starting a plugin.
func Serve(w *stack.Workspace, runtime string) (stop func(), err error) {
	var l language
	switch runtime {
	case "python":
		l, err = newPythonProject(w.Dir)
	case "go":
		l = goProject{dir: w.Dir, binary: filepath.Join(w.Dir, "..", "go-program")}
	case "nodejs":
		l, err = newNodeProject(w.Dir)
	default:
		err = fmt.Errorf("there is no host for the runtime %s", runtime)
	}
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	// A large chart's schema is over gRPC's default limit.
	server := grpc.NewServer(grpc.MaxRecvMsgSize(400 << 20))
	rpc.RegisterLanguageRuntimeServer(server, &host{language: l, workspace: w})
	go func() { _ = server.Serve(listener) }()
	w.Env("PULUMI_DEBUG_LANGUAGES", fmt.Sprintf("%s:%d", runtime, listener.Addr().(*net.TCPAddr).Port))
	return server.Stop, nil
}

// attach is Serve for the length of a test.
func attach(t testing.TB, s *stack.Stack, runtime string) {
	t.Helper()
	stop, err := Serve(s.Workspace, runtime)
	require.NoError(t, err)
	t.Cleanup(stop)
}

func (h *host) Handshake(_ context.Context, request *rpc.LanguageHandshakeRequest) (*rpc.LanguageHandshakeResponse, error) {
	h.engine.Store(request.GetEngineAddress())
	return &rpc.LanguageHandshakeResponse{}, nil
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

func (h *host) GeneratePackage(_ context.Context, request *rpc.GeneratePackageRequest) (*rpc.GeneratePackageResponse, error) {
	client, err := schema.NewLoaderClient(request.GetLoaderTarget())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	loader := schema.NewCachedLoader(client)
	var spec schema.PackageSpec
	if err := json.Unmarshal([]byte(request.GetSchema()), &spec); err != nil {
		return nil, err
	}
	pkg, diagnostics, err := schema.BindSpec(spec, loader, schema.ValidationOptions{AllowDanglingReferences: true})
	if err != nil {
		return nil, err
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	files, err := h.language.generate(pkg, request, loader)
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		if err := write(filepath.Join(request.GetDirectory(), name), content); err != nil {
			return nil, err
		}
	}
	return &rpc.GeneratePackageResponse{}, nil
}

func (h *host) Link(_ context.Context, request *rpc.LinkRequest) (*rpc.LinkResponse, error) {
	for _, sdk := range request.GetPackages() {
		if err := h.language.link(sdk.GetPath()); err != nil {
			return nil, err
		}
	}
	return &rpc.LinkResponse{}, nil
}

func (h *host) InstallDependencies(*rpc.InstallDependenciesRequest, rpc.LanguageRuntime_InstallDependenciesServer) error {
	return h.language.install()
}

func (h *host) GetRequiredPackages(context.Context, *rpc.GetRequiredPackagesRequest) (*rpc.GetRequiredPackagesResponse, error) {
	plugins, err := h.language.plugins()
	response := &rpc.GetRequiredPackagesResponse{}
	for _, p := range plugins {
		required := &rpc.PackageDependency{Kind: "resource", Name: p.Name, Version: p.Version, Server: p.Server}
		if extension := p.ExtensionParameterization; extension != nil {
			required.Extension = &rpc.PackageParameterization{Name: extension.Name, Version: extension.Version, Value: extension.Value}
		}
		response.Packages = append(response.Packages, required)
	}
	return response, err
}

// Run shows what a program printed only if it fails.
func (h *host) Run(ctx context.Context, request *rpc.RunRequest) (*rpc.RunResponse, error) {
	cmd, err := h.language.program(ctx, request, h.engine.Load().(string))
	if err != nil {
		return &rpc.RunResponse{Error: err.Error()}, nil
	}
	// Python's runtime can't read a null in place of either.
	settings := map[string]string{}
	maps.Copy(settings, request.GetConfig())
	config, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	secretKeys, err := json.Marshal(append([]string{}, request.GetConfigSecretKeys()...))
	if err != nil {
		return nil, err
	}
	cmd.Dir = request.GetPwd()
	cmd.Env = slices.Concat(h.workspace.Environ(), cmd.Env, []string{"PULUMI_CONFIG=" + string(config), "PULUMI_CONFIG_SECRET_KEYS=" + string(secretKeys)})
	if output, err := cmd.CombinedOutput(); err != nil {
		return &rpc.RunResponse{Error: fmt.Sprintf("%v: %s", err, output)}, nil
	}
	return &rpc.RunResponse{}, nil
}

// run runs a build tool with the user's own settings and caches, and returns its standard output.
func run(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

// pluginsIn reads the pulumi-plugin.json of each folder that a pattern matches.
func pluginsIn(pattern ...string) (plugins []*plugin.PulumiPluginJSON, err error) {
	paths, err := filepath.Glob(filepath.Join(append(pattern, "pulumi-plugin.json")...))
	for _, path := range paths {
		p, err := plugin.LoadPulumiPluginJSON(path)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, p)
	}
	return plugins, err
}
