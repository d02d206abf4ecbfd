package release

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Spec is what was asked of one release.
type Spec struct {
	Goal Goal
	Mode Mode
	Settings

	Release object.Release
	// Driver is where the records are looked for first.
	Driver string
	Owner  Owner

	// Source is the chart, and Render what it is rendered with. Prepare sets the Chart, Release, Stack and SkipSchema of Render.
	Source fetch.Ref
	Render draft.Input
	Inputs Inputs
	// RenderDecides lets the render decide whether the same inputs need a new revision.
	RenderDecides bool

	// Prior is nil for a new resource.
	Prior *State
	// Previous is set for a refresh and for the preview of an update. It reads files that may be remote or long gone, so it is
	// called only if the deployed chart has to be read again.
	Previous func() Previous
	Replaces Replaced

	Cluster      Cluster
	Dependencies dependency.Set
	Peers        Peers
	// Races is as in check.Release.
	Races func(context.Context, *draft.Draft) []validate.Fault
	// ImageBuilders names the resources that come before this one, and may push an image.
	ImageBuilders []string
	// StackInstances holds the Instance of each State in the stack.
	StackInstances map[string]bool

	// ForReport asks a preview for the objects, and for the steps even if it fails.
	ForReport bool
	// Began is when the release's turn came, so that its dependencies were done.
	Began time.Time
	// Deadline, if set, bounds the whole operation from then on, and so needs Began.
	Deadline time.Duration

	// recheck asks for a new revision whatever the inputs are, to see what that would meet.
	recheck bool
	// elsewhere holds the records that another tool keeps in another namespace, once those have been found.
	elsewhere storage.History
}

// Goal is what is to become of a release.
type Goal int

// The goals.
const (
	// Deploy installs, upgrades, resumes or repairs, as the history requires.
	Deploy Goal = iota
	Uninstall
	// FindDrift plans the repair of the revision in the state, and neither renders nor checks.
	FindDrift
)

// Mode says what a release is prepared for.
type Mode int

// The modes.
const (
	// Apply waits for what the release needs, and takes nothing on trust.
	Apply Mode = iota
	// Preview assumes what the dependencies will bring, and does without what it can't read.
	Preview
	// Preflight is a preview by an update that is about to uninstall the release which this one replaces.
	Preflight
)

// Settings are the user's choices, other than the chart and what it is rendered with.
// The tables of package spec decode the inputs straight into these fields.
type Settings struct {
	Policy      plan.Policy
	Waits       ready.Policy
	Description string
	Labels      map[string]string
	MaxHistory  int
	Exports     map[string]export.Query
	// SkipChecks and Strict are made from the Chart's lists and the provider's.
	SkipChecks   []validate.Check
	Strict       validate.Strict
	ServerDryRun bool
	CheckImages  bool
}

// Owner is the Pulumi resource that asks for a release.
type Owner struct {
	// Name is how a concurrent operation refers to this one.
	Name string
	// These are digests. DefaultProvider is empty for an explicit provider.
	Resource, Stack, Provider, DefaultProvider string
	Instance                                   string
	// ProtectData is its own setting, and nil if that of the provider applies.
	ProtectData *bool
	// Retained is its option retainOnDelete.
	Retained bool
}

// Previous is the chart and the options that are stored with the prior state. Of the values, it has only the patches.
type Previous struct {
	Source fetch.Ref
	Render draft.Input
}

// Replaced is the resource whose place a new one takes.
type Replaced struct {
	// State is nil if there is none, or if the engine has withheld it and the stack could not be read.
	State     *State
	StackRead bool
	// Uninstall, if set, is carried out before the new resource's turn, and on the same cluster.
	Uninstall *plan.Change
}

// Cluster is where the release goes.
type Cluster struct {
	// Client is nil in an offline preview.
	Client *kube.Client
	// Destination is how messages name the cluster, and Follows is as in Identity.
	Destination, Follows string
	// Named says that the user vouches for which cluster this is.
	Named bool
}

// Peers are the other releases of the same run, on the same cluster.
type Peers interface {
	// Announce says which objects a release wants and which it will delete with their data, and returns who is in the way.
	Announce(release object.Release, wants, deletes []object.Key) map[object.Key]plan.Rival
	// Heir returns another release that has asked for an object.
	Heir(key object.Key, of object.Release) (object.Release, bool)
}

// Before is the prior state, which is empty for a new resource.
func (s Spec) Before() State {
	if s.Prior == nil {
		return State{}
	}
	return *s.Prior
}

func (s Spec) offline() bool { return s.Cluster.Client == nil }

// unknownName reports that Release is a placeholder, under which nothing can be read.
func (s Spec) unknownName() bool { return s.Goal == Deploy && s.Render.UnknownName }

// Bounded returns a context that ends with ctx, or at the deadline of an operation that writes.
func (s Spec) Bounded(ctx context.Context) context.Context {
	if s.Deadline == 0 || s.Mode != Apply {
		return ctx
	}
	bounded, cancel := context.WithDeadlineCause(ctx, s.Began.Add(s.Deadline), fmt.Errorf("the resource's customTimeouts of %s ran out", s.Deadline))
	context.AfterFunc(ctx, cancel)
	return bounded
}

// WithCause puts why ctx ended, if it has, in front of the error that this led to.
func WithCause(ctx context.Context, err error) error {
	cause := context.Cause(ctx)
	if err == nil || cause == nil || errors.Is(err, cause) {
		return err
	}
	return fmt.Errorf("%w: %w", cause, err)
}
