package kube

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// Watched names some objects of one API and namespace.
type Watched struct {
	API       API
	Namespace string
	Names     []string
	// HeadsOnly asks for their metadata alone.
	HeadsOnly bool
	// Since, if set, is a resource version from which every change is reported, in place of how the objects are now.
	Since string
}

// Follow reports objects as they are now, and again on each change, until ctx ends.
// An absent object is reported as nil. A fault is reported and then retried.
func (c *Client) Follow(ctx context.Context, w Watched, seen func(name string, live *unstructured.Unstructured), fault func(error)) {
	f := follower{seen: seen, since: w.Since, wanted: make(map[string]bool, len(w.Names))}
	for _, name := range w.Names {
		f.wanted[name] = true
	}
	if len(w.Names) == 1 {
		f.options.FieldSelector = fields.OneTermEqualSelector("metadata.name", w.Names[0]).String()
	}
	f.get = func(name string) (*unstructured.Unstructured, error) {
		return c.Resource(w.API, w.Namespace).Get(ctx, name, metav1.GetOptions{})
	}
	if w.HeadsOnly {
		heads := c.Heads(w.API, w.Namespace)
		f.list = func() (runtime.Object, error) { return heads.List(ctx, f.options) }
		f.watch = heads.Watch
	} else {
		whole := c.Resource(w.API, w.Namespace)
		f.list = func() (runtime.Object, error) { return whole.List(ctx, f.options) }
		f.watch = whole.Watch
	}
	for delay := firstDelay; ctx.Err() == nil; delay = min(2*delay, time.Second) {
		if err := f.follow(ctx); err != nil && ctx.Err() == nil {
			fault(err)
		}
		_ = Sleep(ctx, delay)
	}
}

type follower struct {
	options metav1.ListOptions
	list    func() (runtime.Object, error)
	watch   func(context.Context, metav1.ListOptions) (watch.Interface, error)
	get     func(name string) (*unstructured.Unstructured, error)
	wanted  map[string]bool
	seen    func(string, *unstructured.Unstructured)
	// since is where the next watch starts, so that a broken one loses no change. Without it, the objects are listed.
	since string
	// polls says that listing is forbidden.
	polls bool
}

func (f *follower) relist() error {
	list, err := f.list()
	if apierrors.IsNotFound(err) {
		list = &unstructured.UnstructuredList{}
	} else if err != nil {
		return err
	}
	present := map[string]*unstructured.Unstructured{}
	if err := meta.EachListItem(list, func(item runtime.Object) error {
		if live := f.pick(item); live != nil {
			present[live.GetName()] = live
		}
		return nil
	}); err != nil {
		return err
	}
	for name := range f.wanted {
		f.seen(name, present[name])
	}
	f.since, err = meta.NewAccessor().ResourceVersion(list)
	return err
}

// poll reads the objects one by one, which is all that Helm needs the right to do.
func (f *follower) poll(ctx context.Context) error {
	names := slices.Collect(maps.Keys(f.wanted))
	found := make([]*unstructured.Unstructured, len(names))
	if err := Each(ctx, names, func(i int, name string) (err error) {
		if found[i], err = f.get(name); apierrors.IsNotFound(err) {
			return nil
		}
		return err
	}); err != nil {
		return err
	}
	for i, name := range names {
		f.seen(name, found[i])
	}
	return nil
}

func (f *follower) follow(ctx context.Context) error {
	if f.since == "" && !f.polls {
		err := f.relist()
		f.polls = apierrors.IsForbidden(err)
		if err != nil && !f.polls {
			return err
		}
	}
	if f.polls {
		return f.poll(ctx)
	}
	options := f.options
	options.ResourceVersion = f.since
	watcher, err := f.watch(ctx, options)
	if err != nil {
		// Listing again after a delay still makes progress, as when RBAC allows list but not watch.
		f.since = ""
		return nil //nolint:nilerr // See above.
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type == watch.Error {
			// The server no longer has the changes since then.
			if status := apierrors.FromObject(event.Object); !apierrors.IsInternalError(status) {
				f.since = ""
			}
			break
		}
		if changed, ok := event.Object.(metav1.Object); ok {
			f.since = changed.GetResourceVersion()
		}
		if live := f.pick(event.Object); live != nil {
			f.seen(live.GetName(), live)
			if event.Type == watch.Deleted {
				f.seen(live.GetName(), nil)
			}
		}
	}
	return nil
}

// pick returns the item if it is one of those wanted.
func (f *follower) pick(item runtime.Object) *unstructured.Unstructured {
	if named, ok := item.(metav1.Object); !ok || !f.wanted[named.GetName()] {
		return nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(item)
	if err != nil {
		return nil
	}
	return &unstructured.Unstructured{Object: content}
}
