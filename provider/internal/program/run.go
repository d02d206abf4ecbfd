// Package program answers the engine's questions about the Releases of one program: what each depends on, which cluster it
// goes to, why it changes, and what the preview's report says of it.
package program

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/cli"
	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Run is one preview or update, as one provider instance sees it. It is the only place in which a call leaves anything
// for another. What the other instances must know goes in its Journal.
type Run struct {
	Provider Provider
	Config   spec.Config
	Flags    cli.Flags
	Files    input.Files
	Journal  *journal.Journal

	// engine is the engine's address, which all instances of a run share.
	engine     string
	interrupt  context.CancelFunc
	consent    consent
	report     report
	rechecking rechecking
	stack      atomic.Pointer[Stack]

	resources   memo.Map[urn.URN, *resource]
	connections memo.Map[string, *kube.Connection]
	// holders says who asked first for a release.
	holders memo.Map[heldRelease, urn.URN]
	// strays holds, for a kubeconfig, a release of the stack that its current context no longer leads to, or nil.
	strays memo.Map[string, *release.State]
	// waiting holds the inputs of the Charts that have not had their turn, and previewed what a preview has rendered, by URN.
	waiting, previewed sync.Map
	// earlyOffers holds what the waiting Charts will bring, as far as a strict search for races has asked.
	earlyOffers  memo.Map[urn.URN, dependency.Offer]
	strictRacers strictRacers
	readings     readings
	// others holds what the removals of an update go by, and applied counts the states that it has written.
	others  memo.Map[summingPoint, otherReleases]
	applied atomic.Int64

	// called says that the engine has asked about a resource.
	called atomic.Bool
	// reportsRemovals says that it falls to this instance to report on the resources that leave the program.
	reportsRemovals atomic.Bool
}

// Provider is a provider instance. Pulumi gives each its own process.
type Provider struct {
	URN urn.URN
	// ID is new for each stack, and empty until the instance exists.
	ID string
	// SecretContext says that no message may name its context.
	SecretContext bool
}

// defaultName is a digest of a default provider's name, and empty for any other.
func (p Provider) defaultName() string {
	if !urn.IsDefaultProvider(p.URN) {
		return ""
	}
	return object.Digest(p.URN.Name())
}

// heldRelease is a release on the cluster of one connection.
type heldRelease struct {
	connection string
	release    object.Release
}

// New starts the run that an engine serves at an address, which is empty for a plugin that was started by hand.
func New(engine string, flags cli.Flags) *Run {
	ctx, interrupt := context.WithCancel(context.Background())
	run := &Run{Flags: flags, Files: input.Files{Run: ctx, Fetcher: fetch.New()}, Journal: journal.Join(""), engine: engine, interrupt: interrupt}
	run.strictRacers.seen = map[previewed]int{}
	run.readings.queued = map[*kube.Connection][]*reading{}
	run.report.run = object.Digest(engine, os.Getppid())
	return run
}

// Configure gives the run its settings. ofStack are those about data in the stack's present config, or nil if the engine shows none.
func (r *Run) Configure(provider Provider, config spec.Config, ofStack *spec.DataSettings) {
	r.Provider = provider
	r.Config = config
	r.Journal = journal.Join(r.engine)
	r.consent.configure(config.Data, ofStack, urn.IsDefaultProvider(provider.URN), r.Flags)
	r.report.configured = config.ReportDir
	r.report.provider = provider.URN
}

var errInterrupted = errors.New("interrupted")

// Begin gives a call its context, which ends on Ctrl-C or when the CLI dies.
func (r *Run) Begin(ctx context.Context) (call context.Context, end func()) {
	r.called.Store(true)
	call, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(r.Files.Run, func() { cancel(errInterrupted) })
	return call, func() {
		stop()
		cancel(nil)
	}
}

// Interrupt ends the context of every call.
func (r *Run) Interrupt() { r.interrupt() }

// SetStack tells the run what the stack's state holds.
func (r *Run) SetStack(stack *Stack) { r.stack.Store(stack) }

// Stack can be read only in a program that has a Chart.
func (r *Run) Stack() *Stack { return cmp.Or(r.stack.Load(), &Stack{err: ErrNoAnswer}) }

// Around returns a component and those around it, as far as the run has seen them.
func (r *Run) Around(parent string) (components []urn.URN) {
	for _, relative := range r.Journal.Tree().Lineage(parent) {
		components = append(components, urn.URN(relative.ID))
	}
	return components
}

// Declared returns the inputs of a Chart whose turn is not over, or nil.
func (r *Run) Declared(release urn.URN) *input.Inputs {
	found, _ := r.waiting.Load(release)
	in, _ := found.(*input.Inputs)
	return in
}

// Checked returns the inputs of a Release as Check has left them, or nil.
func (r *Run) Checked(release urn.URN) *input.Inputs { return r.resource(release).checked }

// WasImported reports a Release that this run has just imported.
func (r *Run) WasImported(release urn.URN) bool { return r.resource(release).progress.imported }

func (r *Run) resource(release urn.URN) *resource {
	return r.resources.Get(release, func() *resource { return &resource{urn: release} })
}

// connection returns the one that all Releases with some settings share.
func (r *Run) connection(fresh *kube.Connection) *kube.Connection {
	return r.connections.Get(fresh.Key, func() *kube.Connection { return fresh })
}

// fail tells the run that a resource is not as the program wants it.
func (r *Run) fail(res *resource) {
	member := res.member()
	member.Failed = true
	r.Journal.Enter(member)
}
