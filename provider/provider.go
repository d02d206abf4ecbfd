// Package provider is Pulumi's side of helmchain: config, the Chart component and its Release, unknowns, secrets and diffs.
//
// It uses pulumi-go-provider's low-level API, because `infer` loses secrets in lists, nulls and nested unknowns.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	stdlog "log"
	"sync"
	"sync/atomic"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	host "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Version is set when the plugin is built.
var Version = "0.0.0-dev"

var errInterrupted = errors.New("interrupted")

// provider is one provider instance. Pulumi gives each its own process, for one preview or one update.
type provider struct {
	config spec.Config
	// stackData and explicitData are what config.Data is made from. The second is empty for a default provider.
	stackData, explicitData spec.DataSettings
	refusals                refusals
	// secretContext says that no message may name the context.
	secretContext bool
	// urn and id are how the engine refers to this instance. The ID is new for each stack, and empty until the instance exists.
	urn resource.URN
	id  string
	// engine is the engine's address, which all instances of a run share.
	engine string
	// host is nil if the plugin was started by hand, for a debugger.
	host rpc.EngineClient
	run  *journal.Run

	fetcher     *fetch.Fetcher
	connections memo[string, *kube.Connection]
	notes       memo[resource.URN, *note]
	links       memo[resource.URN, fetchedLink]
	// holders says who asked first for a release.
	holders memo[heldRelease, resource.URN]
	// strays holds, for a kubeconfig, a release of the stack that its current context no longer leads to, or nil.
	strays memo[string, *release.State]

	program   program
	reporting reporting

	connecting sync.Mutex
	monitor    atomic.Pointer[monitor]
	// called says that the engine has asked about a resource, and reporter that it falls to this instance to report on those that leave.
	called, reporter atomic.Bool

	interrupted context.Context
	interrupt   context.CancelFunc
	closing     sync.Once
}

// Serve runs the plugin until the engine ends it.
func Serve() error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	return host.MainContext(ctx, spec.Package, func(engine *host.HostClient) (rpc.ResourceProviderServer, error) {
		// Pulumi's start-up redirects the standard logger, which Helm uses.
		stdlog.SetOutput(io.Discard)
		h := &provider{fetcher: fetch.New(), run: journal.Join("")}
		if engine != nil {
			h.engine = engine.EngineConn().Target()
			h.host = rpc.NewEngineClient(engine.EngineConn())
			// Calls that are under way finish first, so a failure is still recorded and a lock released.
			if err := stopWithEngine(ctx, h.engine, stop); err != nil {
				return nil, err
			}
		}
		h.interrupted, h.interrupt = context.WithCancel(context.Background())
		inner, err := p.RawServer(spec.Package, Version, p.Provider{
			GetSchema: getSchema, Cancel: h.cancel,
			CheckConfig: h.checkConfig, DiffConfig: diffConfig, Configure: h.configure,
			Check: h.check, Diff: h.diff, Create: h.create, Update: h.update, Read: h.read, Delete: h.delete,
		})(engine)
		return server{inner, h}, err
	})
}

// server adds what pulumi-go-provider doesn't pass on: the provider's own identity, a component's aliases,
// and the outputs in the state of a resource that is checked.
type server struct {
	rpc.ResourceProviderServer
	provider *provider
}

func (s server) Configure(ctx context.Context, request *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	h := s.provider
	if h.host != nil {
		if err := requireCLI(ctx, h.host); err != nil {
			return nil, err
		}
	}
	h.urn = resource.URN(request.GetUrn())
	h.id = request.GetId()
	h.run = journal.Join(h.engine)
	return s.ResourceProviderServer.Configure(ctx, request)
}

func (s server) Check(ctx context.Context, request *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	if outputs, err := unmarshal(request.GetOldOutputs()); err == nil && outputs.Len() > 0 {
		// Diff reports a state that can't be read.
		s.provider.note(resource.URN(request.GetUrn())).previous, _ = decodeState(outputs)
	}
	return s.ResourceProviderServer.Check(ctx, request)
}

func (s server) Construct(ctx context.Context, request *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	return s.provider.construct(ctx, request)
}

func getSchema(context.Context, p.GetSchemaRequest) (p.GetSchemaResponse, error) {
	data, err := json.Marshal(spec.Schema(Version))
	return p.GetSchemaResponse{Schema: string(data)}, err
}

// cancel is called on Ctrl-C, and before the engine closes the plugin.
func (h *provider) cancel(ctx context.Context) error {
	h.interrupt()
	h.closing.Do(func() {
		closing, idle := log.To(ctx, display{p.GetLogger(ctx)}, &redact.Set{}), !h.called.Load()
		var reports sync.WaitGroup
		reports.Go(func() { h.reportRaces(closing) })
		h.reportDepartures(closing, idle)
		reports.Wait()
		if err := h.closeReport(idle); err != nil {
			log.Warn(closing, "%v", err)
		}
		h.run.Leave()
	})
	return nil
}

// begin gives a call its context, which ends on Ctrl-C or when the CLI dies, and carries its messages.
// Defer end with the call's error, to remove the secrets from it.
func (h *provider) begin(ctx context.Context) (call context.Context, end func(*error)) {
	h.called.Store(true)
	call, cancel := context.WithCancelCause(log.To(ctx, display{p.GetLogger(context.WithoutCancel(ctx))}, &redact.Set{}))
	stop := context.AfterFunc(h.interrupted, func() { cancel(errInterrupted) })
	return call, func(err *error) {
		stop()
		cancel(nil)
		if *err != nil {
			*err = errors.New(printable(call, (*err).Error()))
		}
	}
}

// beginFor is begin for a call whose warnings and failure belong in a resource's report. last says that it is a preview's last.
func (h *provider) beginFor(ctx context.Context, urn resource.URN, last bool) (context.Context, func(*error)) {
	call, end := h.begin(ctx)
	return call, func(err *error) {
		n, failure := h.note(urn), ""
		if *err = h.withRemedy(call, *err); *err != nil {
			failure = log.Clean(call, (*err).Error())
		}
		// The engine may end the run at a failure.
		if n.hear(log.Warnings(call), failure); last || n.preview && n.account.Error != "" {
			*err = cmp.Or(*err, h.file(urn))
		}
		end(err)
	}
}
