// Package provider is Pulumi's side of helmchain: config, the Chart component and its Release, unknowns, secrets and diffs.
//
// It uses pulumi-go-provider's low-level API, because `infer` loses secrets in lists, nulls and nested unknowns.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	host "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/source"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Version is set when the plugin is built.
var Version = "0.0.0-dev"

var errInterrupted = errors.New("interrupted")

// provider is one provider instance. Pulumi gives each its own process, for one preview or one update.
type provider struct {
	config config
	// reference is how the engine refers to this instance. name is empty for a default provider.
	reference, name string
	fetcher         *source.Fetcher
	sites           memo[string, *site]
	run             run

	interrupted context.Context
	interrupt   context.CancelFunc
}

// Serve runs the plugin until the engine ends it.
func Serve() error {
	return host.Main(spec.Package, func(engine *host.HostClient) (rpc.ResourceProviderServer, error) {
		// Pulumi's start-up redirects the standard logger, which Helm uses.
		log.SetOutput(io.Discard)
		h := &provider{fetcher: source.NewFetcher()}
		h.interrupted, h.interrupt = context.WithCancel(context.Background())
		inner, err := p.RawServer(spec.Package, Version, p.Provider{
			GetSchema: getSchema, Cancel: h.cancel,
			CheckConfig: checkConfig, DiffConfig: diffConfig, Configure: h.configure,
			Check: h.check, Diff: h.diff, Create: h.create, Update: h.update, Read: h.read, Delete: h.delete,
		})(engine)
		return server{inner, h}, err
	})
}

// server adds what pulumi-go-provider doesn't pass on: the provider's own identity, and a component's aliases.
type server struct {
	rpc.ResourceProviderServer
	provider *provider
}

func (s server) Configure(ctx context.Context, request *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	if request.GetUrn() != "" && request.GetId() != "" {
		s.provider.reference = request.GetUrn() + "::" + request.GetId()
	}
	if name := request.GetName(); name != "default" && !strings.HasPrefix(name, "default_") {
		s.provider.name = name
	}
	return s.ResourceProviderServer.Configure(ctx, request)
}

func (s server) Construct(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	return s.provider.construct(ctx, request)
}

func getSchema(context.Context, p.GetSchemaRequest) (p.GetSchemaResponse, error) {
	data, err := json.Marshal(spec.Schema(Version))
	return p.GetSchemaResponse{Schema: string(data)}, err
}

func (h *provider) cancel(context.Context) error {
	h.interrupt()
	return nil
}

// begin gives a call its context, which ends on Ctrl-C or when the CLI dies, and carries its messages.
// Defer end with the call's error, to remove the secrets from it.
func (h *provider) begin(ctx context.Context) (call context.Context, end func(*error)) {
	secrets := &redact.Set{}
	call, cancel := context.WithCancelCause(report.To(ctx, p.GetLogger(context.WithoutCancel(ctx)), secrets))
	stop := context.AfterFunc(h.interrupted, func() { cancel(errInterrupted) })
	return call, func(err *error) {
		stop()
		cancel(nil)
		if *err != nil {
			*err = errors.New(secrets.Clean((*err).Error()))
		}
	}
}
