package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Watched names some objects of one API and namespace.
type Watched struct {
	API       API
	Namespace string
	Names     []string
	// Labels, in place of Names, selects the objects. The last change of each is reported even if it is deleted at once.
	Labels string
	// HeadsOnly asks for their metadata alone.
	HeadsOnly bool
	// From, if set, is the one object as it was last seen. The same then holds for it.
	From *unstructured.Unstructured
}

// fetch returns the objects by name, and the resource version from which to watch them.
func (f *Follower) fetch(ctx context.Context) (present map[string]*unstructured.Unstructured, version string, err error) {
	if !f.polls {
		present, version, err = f.list(ctx)
		f.polls = apierrors.IsForbidden(err) && f.watched.Labels == ""
	}
	if f.polls {
		present, err = f.getEach(ctx)
	}
	return present, version, err
}

func (f *Follower) list(ctx context.Context) (present map[string]*unstructured.Unstructured, version string, err error) {
	var list runtime.Object
	if f.watched.HeadsOnly {
		list, err = f.client.Heads(f.watched.API, f.watched.Namespace).List(ctx, f.options)
	} else {
		list, err = f.client.Resource(f.watched.API, f.watched.Namespace).List(ctx, f.options)
	}
	if apierrors.IsNotFound(err) {
		list = &unstructured.UnstructuredList{}
	} else if err != nil {
		return nil, "", err
	}
	present = map[string]*unstructured.Unstructured{}
	if err := meta.EachListItem(list, func(item runtime.Object) error {
		if live := f.pick(item); live != nil {
			present[live.GetName()] = live
		}
		return nil
	}); err != nil {
		return nil, "", err
	}
	version, err = meta.NewAccessor().ResourceVersion(list)
	return present, version, err
}

// getEach reads the objects one by one, which is all that Helm needs the right to do.
func (f *Follower) getEach(ctx context.Context) (map[string]*unstructured.Unstructured, error) {
	found, err := Map(ctx, f.watched.Names, func(name string) (*unstructured.Unstructured, error) {
		live, err := f.client.Resource(f.watched.API, f.watched.Namespace).Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		return live, err
	})
	present := map[string]*unstructured.Unstructured{}
	for i, name := range f.watched.Names {
		present[name] = found[i]
	}
	return present, err
}

func (f *Follower) wants(name string) bool { return f.watched.Labels != "" || f.named[name] }

// pick returns the item if it is one of those wanted.
func (f *Follower) pick(item runtime.Object) *unstructured.Unstructured {
	if named, ok := item.(metav1.Object); !ok || !f.wants(named.GetName()) {
		return nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(item)
	if err != nil {
		return nil
	}
	return &unstructured.Unstructured{Object: content}
}
