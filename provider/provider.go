// Package provider speaks Pulumi's protocol, one file for each call. Package program has the answers.
//
// It uses pulumi-go-provider's low-level API, because `infer` loses secrets in lists, nulls and nested unknowns.
package provider

import (
	"context"
	"io"
	stdlog "log"
	"sync"

	p "github.com/pulumi/pulumi-go-provider"
	host "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/cli"
	"github.com/helmchain/pulumi-helmchain/provider/component"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Version is set when the plugin is built.
var Version = "0.0.0-dev"

// provider is one provider instance, for one preview or one update.
type provider struct {
	run     *program.Run
	closing sync.Once
}

// Serve runs the plugin until the engine ends it.
func Serve() error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	return host.MainContext(ctx, spec.Package, func(engine *host.HostClient) (rpc.ResourceProviderServer, error) {
		// Pulumi's start-up redirects the standard logger, which Helm uses.
		stdlog.SetOutput(io.Discard)
		charts, address := &component.Registrar{}, ""
		if engine != nil {
			address = engine.EngineConn().Target()
			charts.Engine = rpc.NewEngineClient(engine.EngineConn())
			// Calls that are under way finish first, so a failure is still recorded and a lock released.
			if err := stopWithEngine(ctx, address, stop); err != nil {
				return nil, err
			}
		}
		charts.Run = program.New(address, cli.OfParent())
		h := &provider{run: charts.Run}
		inner, err := p.RawServer(spec.Package, Version, p.Provider{
			Cancel: h.cancel, CheckConfig: h.checkConfig, DiffConfig: h.diffConfig, Configure: h.configure,
			Check: h.check, Diff: h.diff, Create: h.create, Update: h.update, Read: h.read, Delete: h.delete,
		})(engine)
		return &server{ResourceProviderServer: inner, charts: charts}, err
	})
}

// server adds what pulumi-go-provider doesn't pass on: the provider's own identity, a component's aliases,
// the outputs in the state of a resource that is checked, and whose schema is asked for.
type server struct {
	rpc.ResourceProviderServer
	charts *component.Registrar
	// generated holds the schema of each typed chart that `pulumi package add` has asked for, by name.
	generated sync.Map
}

// rawRequest is the key under which a call's context has the request as the engine sent it.
type rawRequest struct{}

func (s *server) Configure(ctx context.Context, request *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	if s.charts.Engine != nil {
		if err := requireCLI(ctx, s.charts.Engine); err != nil {
			return nil, err
		}
	}
	return s.ResourceProviderServer.Configure(context.WithValue(ctx, rawRequest{}, request), request)
}

func (s *server) Check(ctx context.Context, request *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return s.ResourceProviderServer.Check(context.WithValue(ctx, rawRequest{}, request), request)
}

func (s *server) Construct(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	return s.charts.Construct(ctx, request)
}

// cancel is called on Ctrl-C, and before the engine closes the plugin.
func (h *provider) cancel(ctx context.Context) error {
	h.run.Interrupt()
	h.closing.Do(func() { program.Close(ctx, h.run, h.display(ctx, "")) })
	return nil
}
