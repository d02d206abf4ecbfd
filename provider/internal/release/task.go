// Package release works out what is to be done with one release: it reads the history, chooses a course, renders the
// chart and has the Change planned and checked. It only reads. Package deploy carries out what it proposes.
package release

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Task is one operation on one release.
type Task struct {
	Settings
	// Cluster is nil in an offline preview.
	Cluster *kube.Client
	// Destination is how a preview names the cluster.
	Destination string
	// Follows is as in Identity.
	Follows string
	// NamedCluster says that the user vouches for which cluster this is.
	NamedCluster bool
	ServerDryRun bool
	Release      object.Release
	Driver       string
	Owner        Owner
	// Began is when its turn came, so that its dependencies were done.
	Began time.Time
	// Deadline, if set, bounds the whole operation.
	Deadline time.Duration
	// Prior is nil for a new resource.
	Prior *State
	Peers Peers
	// InStack reports whether a resource in the stack's state has the release that is labelled with an instance.
	InStack func(ctx context.Context, instance string) bool
}

// Settings are the user's choices, other than the chart and what it is rendered with.
type Settings struct {
	Policy      plan.Policy
	Waits       ready.Policy
	Description string
	Labels      map[string]string
	MaxHistory  int
	Exports     map[string]export.Query
	SkipChecks  []validate.Check
}

// Owner is the Pulumi resource that a task acts for.
type Owner struct {
	// Name is how a concurrent operation refers to this one.
	Name string
	// These are digests. DefaultProvider is empty for an explicit provider.
	Resource, Stack, Provider, DefaultProvider string
	Instance                                   string
	// ProtectData is its own setting, and nil if that of the provider applies.
	ProtectData *bool
}

// Peers are the other releases of the same run, on the same cluster.
type Peers interface {
	// Announce says which objects a release wants and which it will delete with their data, and returns who is in the way.
	Announce(release object.Release, wants, deletes []object.Key) map[object.Key]plan.Rival
	// Heir returns another release that has asked for an object.
	Heir(key object.Key, of object.Release) (object.Release, bool)
}

// Want is the release that the program asks for.
type Want struct {
	Draft  draft.Input
	Inputs Inputs
	// Surroundings is asked only if the chart must be rendered, or a repair is previewed.
	Surroundings dependency.Set
	// RenderDecides lets the render decide whether the same inputs need a new revision.
	RenderDecides bool
	Replaces      Replaced
	// Earlier is asked only by a preview that can't read the records. It is nil for a new resource.
	Earlier Earlier
}

// Replaced is the resource whose place a new one takes.
type Replaced struct {
	// State is nil if there is none, or if the engine has withheld it and the stack could not be read.
	State     *State
	StackRead bool
	// Uninstall, if set, is carried out before the new resource's turn, and on the same cluster.
	Uninstall *plan.Change
}

// Records reads the release's records.
func (t *Task) Records() storage.Reader {
	return storage.Reader{Cluster: t.Cluster, Release: t.Release, Driver: t.Driver}
}

// History lists the release's records. If the other driver holds them, the task goes on with that one:
// two sets of records would share one set of objects.
func (t *Task) History(ctx context.Context) (storage.History, error) {
	history, err := t.Records().History(ctx)
	if err != nil || len(history) > 0 {
		return history, err
	}
	other := t.Records().Other()
	if history, err = other.History(ctx); apierrors.IsForbidden(err) {
		return nil, nil
	} else if len(history) > 0 {
		t.Driver = other.Driver
	}
	return history, err
}

// Open reads the records that are in effect, with their objects.
func (t *Task) Open(ctx context.Context, history storage.History) ([]*storage.Record, error) {
	heads := history.InEffect()
	records := make([]*storage.Record, len(heads))
	return records, kube.Each(ctx, heads, func(i int, head storage.Head) (err error) {
		if records[i], err = t.Records().Beside(head).Open(ctx, head.Revision); err != nil {
			return err
		}
		for _, o := range records[i].Objects {
			log.Secrets(ctx).AddObject(o.Unstructured)
		}
		return nil
	})
}

// Request starts a request for a plan.
func (t *Task) Request(operation plan.Operation) plan.Request {
	return plan.Request{Operation: operation, Release: t.Release, Stack: t.Owner.Stack, Policy: t.Policy}
}

// Plan reads what a request needs of the cluster, and plans it.
func (t *Task) Plan(ctx context.Context, request plan.Request) (plan.Change, error) {
	request, err := live.Survey(ctx, t.Cluster, request)
	if err != nil {
		return plan.Change{}, err
	}
	return plan.Make(request), nil
}

// Revisions describes records as Plan takes them.
func Revisions(records ...*storage.Record) []plan.Revision {
	revisions := make([]plan.Revision, len(records))
	for i, record := range records {
		status := record.Status()
		revisions[i] = plan.Revision{
			Number: record.Revision(), Objects: record.Objects, Hooks: record.Hooks, Existed: record.Existed(), GeneratedSecrets: record.GeneratedSecrets,
			Deployed: status == storage.Deployed || status == storage.Superseded || status == storage.Uninstalling,
		}
	}
	return revisions
}

// ProgressOf returns how far earlier tries got with the operation that a record is for.
func ProgressOf(record *storage.Record, operation plan.Operation) plan.Progress {
	return plan.Progress{
		Revision: record.Revision(), Attempt: fmt.Sprint(record.Started().Unix()),
		Pre: record.Labels().Ran("pre-" + string(operation)), Post: record.Labels().Ran("post-" + string(operation)),
		Tests: record.Labels().Ran(object.TestEvent),
	}
}

// Before is the prior state, which is empty for a new resource.
func (t *Task) Before() State {
	if t.Prior == nil {
		return State{}
	}
	return *t.Prior
}
