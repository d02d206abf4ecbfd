package provider

import (
	"cmp"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// memo holds one value per key, made by the first caller to ask. The zero value is ready to use.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, create func() V) V {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValue(create))
	return entry.(func() V)()
}

func (m *memo[K, V]) find(key K) (value V, ok bool) {
	if entry, ok := m.entries.Load(key); ok {
		return entry.(func() V)(), true
	}
	return value, false
}

func (m *memo[K, V]) all(yield func(K, V) bool) {
	m.entries.Range(func(key, entry any) bool { return yield(key.(K), entry.(func() V)()) })
}

// heldRelease is a release on the cluster of one connection.
type heldRelease struct {
	connection string
	release    object.Release
}

// note is what the calls about one Release tell each other. The engine calls Construct, Check, Diff and Create or
// Update in turn, and reaches a dependent only after those, so its fields need no lock.
type note struct {
	// From Construct.
	constructed, preview bool
	links                []*dependency.Link
	// aliases holds digests of its former URNs.
	aliases []string
	lender  *lender
	// parent is the component that its Chart is in, if any.
	parent string
	// origin tells one unknown kubeconfig from another.
	origin string
	// deleteBeforeReplace is the option of that name if it is set, and otherwise what Diff said.
	deleteBeforeReplace *bool
	replaceOnChanges    []string

	// called says that the engine has asked about it, which it doesn't for one that --target leaves out.
	called bool
	// imported says that Read has just imported the release.
	imported bool

	// From Check. previous and previousInputs are nil if the engine has shown none.
	inputs, previousInputs *inputs
	previous               *release.State
	// checked is what it gave the engine for inputs.
	checked property.Map
	// stackRead says that the stack's state was searched for the resource.
	stackRead bool
	member    journal.Member
	// creating says that a Create is still to come, and rehearsed that it has been found able to succeed.
	creating, rehearsed bool

	// next is the state that its Create or Update has given, in a preview too.
	next *release.State
	// From a preview's Create or Update.
	snapshot   model.Snapshot
	unknown    diff.Fields
	drops      []schema.GroupKind
	incomplete bool
	// account is what a preview has to say of it, and filed that the report has that.
	account account
	filed   bool
	// For dependents, which may ask at the same time.
	rendering sync.Once
	secrets   []string
}

func (h *provider) note(urn resource.URN) *note {
	return h.notes.get(urn, func() *note { return &note{} })
}

// isUpdate reports a Chart of a run that is no preview. A Release on its own is never told which it is.
func (n *note) isUpdate() bool { return n.constructed && !n.preview }

func (n *note) deletesFirst() bool { return n.deleteBeforeReplace != nil && *n.deleteBeforeReplace }

// noteFailure tells the run that a resource is not as the program wants it.
func (h *provider) noteFailure(urn resource.URN) {
	n := h.note(urn)
	member := n.member
	if member.Resource == "" {
		member = journal.Member{Resource: object.Digest(urn), Name: urn.Name()}
	}
	member.Failed = true
	h.run.Enter(member)
}

// connectionOf returns where a Release goes.
func (h *provider) connectionOf(urn resource.URN, in *inputs) *kube.Connection {
	settings := h.config.Kube
	if in.Kubeconfig != "" {
		settings.Kubeconfig, settings.Context = in.Kubeconfig, ""
	} else if b := in.Borrowed; b != nil {
		settings.Kubeconfig, settings.Context, settings.Cluster = b.Kubeconfig, b.Context, b.Cluster
	}
	fresh := kube.NewConnection(settings)
	if in.unknown(&in.Kubeconfig, &in.Borrowed) {
		fresh = kube.UnknownConnection(cmp.Or(h.note(urn).origin, string(urn)))
	}
	return h.connections.get(fresh.Key, func() *kube.Connection { return fresh })
}
