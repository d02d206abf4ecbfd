package provider

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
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

// run is what the calls of one preview or update tell each other.
type run struct {
	notes memo[resource.URN, *note]
	links memo[resource.URN, fetchedLink]
	// holders and claims say who asked first for a release and for an object.
	holders memo[onSite[object.Release], resource.URN]
	claims  memo[onSite[object.Key], object.Release]
	// named holds those releases without their sites, since two kubeconfigs may lead to one cluster.
	named memo[object.Release, bool]
	// refused holds the releases whose resource seems to have been renamed without an alias.
	refused memo[onSite[object.Release], bool]
	// lastSight is when sight was last called, in Unix nanoseconds.
	lastSight atomic.Int64
}

type onSite[T comparable] struct {
	site string
	what T
}

// note is what is known of one Release. The engine calls Construct, Check, Diff and Create or Update in turn,
// and reaches a dependent only after those, so its fields need no lock.
type note struct {
	// From Construct.
	constructed, preview bool
	links                []*link
	// origin tells one unknown kubeconfig from another.
	origin string

	// From Check: the inputs, whether the release takes its name from the resource, and the release in the state.
	inputs    *inputs
	autoNamed bool
	held      object.Release

	// From a preview's Create or Update.
	snapshot   model.Snapshot
	drops      []schema.GroupKind
	incomplete bool
	// For dependents, which may ask at the same time.
	rendering sync.Once
	secrets   []string
}

func (r *run) note(urn resource.URN) *note { return r.notes.get(urn, func() *note { return &note{} }) }

// sight notes that the program has a resource for a release.
func (r *run) sight(release object.Release) {
	r.named.get(release, func() bool { return true })
	r.lastSight.Store(time.Now().UnixNano())
}

// orphaned reports whether the program has no resource for a release, once resources have stopped arriving.
func (r *run) orphaned(ctx context.Context, release object.Release) bool {
	const lull = 2 * time.Second
	for {
		if _, held := r.named.find(release); held {
			return false
		}
		if time.Since(time.Unix(0, r.lastSight.Load())) > lull || kube.Sleep(ctx, 50*time.Millisecond) != nil {
			return true
		}
	}
}
