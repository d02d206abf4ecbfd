package model

import (
	"context"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// View gives checks the objects that the cluster will hold at the chart's turn. It asks the cluster about each once, and
// is safe for concurrent use. Callers share its objects, and must not change them.
type View struct {
	ctx   context.Context
	model *Model
	// answers holds what was found for each question. A list is asked for by a key with no name.
	answers memo.Map[object.Key, []*unstructured.Unstructured]
	pending func() map[object.Key]*Dependency

	mu     sync.Mutex
	unread map[string]bool
}

// View starts a series of reads.
func (m *Model) View(ctx context.Context) *View {
	return &View{ctx: ctx, model: m, unread: map[string]bool{}, pending: sync.OnceValue(func() map[object.Key]*Dependency {
		bringers := map[object.Key]*Dependency{}
		for i := range m.dependencies {
			if d := &m.dependencies[i]; m.overlays(d) {
				for key := range d.snapshot(ctx) {
					bringers[key] = d
				}
			}
		}
		return bringers
	})}
}

// Get returns an object, or nil if it will be absent.
func (v *View) Get(key object.Key) (*unstructured.Unstructured, error) {
	if key.Name == "" {
		return nil, nil
	}
	found, err := v.ask(key)
	if len(found) > 0 {
		return found[0], nil
	}
	return nil, err
}

// List returns the objects of a kind in the order of their names. With an error, it still has those of the dependencies.
func (v *View) List(kind schema.GroupKind, namespace string) ([]*unstructured.Unstructured, error) {
	return v.ask(object.Key{GroupKind: kind, Namespace: namespace})
}

// Has is Get for presence alone, which reads no Secret's data.
func (v *View) Has(key object.Key) (bool, error) {
	if v.Brings(key) {
		return true, nil
	}
	if v.model.Offline() {
		found, err := v.Get(key)
		return found != nil, err
	}
	head, err := v.model.Cluster.Head(v.ctx, key, "")
	v.note(object.Key{GroupKind: key.GroupKind}, err)
	return head != nil && !v.leaves(key, head), err
}

func (v *View) ask(key object.Key) ([]*unstructured.Unstructured, error) {
	return v.answers.Try(key, func() ([]*unstructured.Unstructured, error) { return v.gather(key) })
}

func (v *View) gather(wanted object.Key) ([]*unstructured.Unstructured, error) {
	picks := func(key object.Key) bool {
		return key == wanted || wanted.Name == "" && key.GroupKind == wanted.GroupKind && key.Namespace == wanted.Namespace
	}
	existing, err := v.read(wanted)
	if apierrors.IsForbidden(err) {
		existing = v.model.applied(v.ctx, wanted)
	}
	found := map[object.Key]*unstructured.Unstructured{}
	for _, u := range existing {
		if key := object.KeyOf(u); picks(key) && !v.leaves(key, u) {
			found[key] = u
		}
	}
	for key, d := range v.pending() {
		if picks(key) {
			found[key] = over(d.snapshot(v.ctx).Get(key), found[key])
		}
	}
	if wanted.Name == "" || found[wanted] == nil {
		v.note(wanted, err)
	}
	var objects []*unstructured.Unstructured
	for _, key := range slices.SortedFunc(maps.Keys(found), object.Compare) {
		log.Secrets(v.ctx).AddObject(found[key])
		objects = append(objects, found[key])
	}
	return objects, err
}

func (v *View) read(key object.Key) ([]*unstructured.Unstructured, error) {
	if v.model.Offline() {
		return newClusterObjects(key.WithVersion("v1")), nil
	}
	api, _ := v.model.Catalog.Nearest(key.WithVersion(""))
	found, err := v.model.read(v.ctx, api.GroupVersionKind, key.Namespace, key.Name)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return found, err
}

// over returns a live object, which may be nil, as a dependency's write will leave it.
func over(wanted, live *unstructured.Unstructured) *unstructured.Unstructured {
	if live == nil || live.GetAPIVersion() != wanted.GetAPIVersion() {
		return wanted
	}
	if wanted.GetAnnotations()[object.Adoptable] != "" && wanted.GroupVersionKind().GroupKind() == object.Namespace {
		// It is made only if it is missing.
		return live
	}
	return merge.Merge(merge.Input{Wanted: object.Object{Unstructured: wanted}, Live: live, Inherits: managed.Helm | managed.Pulumi}).Unstructured
}

// leaves reports a live object that a pending dependency deletes.
func (v *View) leaves(key object.Key, live metav1.Object) bool {
	owner, owned := object.OwnerOf(live)
	return owned && !object.Kept(live) && key.GroupKind != object.Namespace && v.model.Releases(v.ctx, owner, key)
}

func (v *View) note(key object.Key, err error) {
	if err == nil {
		return
	}
	what := key.String()
	if key.Name == "" {
		what = key.Kind + " objects"
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.unread[what] = true
}

// Unread names what the cluster would not show.
func (v *View) Unread() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Sorted(maps.Keys(v.unread))
}

// Brings reports an object that a dependency has yet to write, or that stands in for the cluster's offline.
func (v *View) Brings(key object.Key) bool { return v.pending()[key] != nil }

// BroughtKeys returns those for which Brings is true.
func (v *View) BroughtKeys() []object.Key {
	return slices.SortedFunc(maps.Keys(v.pending()), object.Compare)
}

// Brought returns some of those objects, as their dependencies have them.
func (v *View) Brought(picks func(object.Key) bool) (objects []object.Object) {
	for _, key := range v.BroughtKeys() {
		if picks(key) {
			objects = append(objects, object.Object{Unstructured: v.pending()[key].snapshot(v.ctx).Get(key)})
		}
	}
	return objects
}

// HasUnknownFields reports an object that a dependency brings, and that has fields which are not known yet.
func (v *View) HasUnknownFields(key object.Key) bool {
	d := v.pending()[key]
	return d != nil && d.UnknownFields.Has(key, "")
}

// UnknownObjects names the dependencies that have yet to write objects which are not known.
func (v *View) UnknownObjects() (names []string) {
	for _, d := range v.model.dependencies {
		if v.model.overlays(&d) && !d.Expected && (d.UnknownAPIs || d.Release.Name != "" && d.snapshot(v.ctx) == nil) {
			names = append(names, d.Name)
		}
	}
	return names
}
