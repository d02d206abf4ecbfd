package kube

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// Follow reports the named objects of one API and namespace as they are now, and again on each change, until ctx ends.
// An absent object is reported as nil. A fault is reported and then retried.
func (c *Client) Follow(ctx context.Context, api API, namespace string, names []string,
	seen func(name string, live *unstructured.Unstructured), fault func(error),
) {
	var options metav1.ListOptions
	if len(names) == 1 {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", names[0]).String()
	}
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	for delay := firstDelay; ctx.Err() == nil; delay = min(2*delay, time.Second) {
		if err := c.follow(ctx, api, namespace, options, wanted, seen); err != nil && ctx.Err() == nil {
			fault(err)
		}
		_ = Sleep(ctx, delay)
	}
}

func (c *Client) follow(ctx context.Context, api API, namespace string, options metav1.ListOptions,
	wanted map[string]bool, seen func(string, *unstructured.Unstructured),
) error {
	resource := c.Resource(api, namespace)
	list, err := resource.List(ctx, options)
	if apierrors.IsNotFound(err) {
		list = &unstructured.UnstructuredList{}
	} else if err != nil {
		return err
	}
	present := make(map[string]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		present[list.Items[i].GetName()] = &list.Items[i]
	}
	for name := range wanted {
		seen(name, present[name])
	}
	options.ResourceVersion = list.GetResourceVersion()
	watcher, err := resource.Watch(ctx, options)
	if err != nil {
		// Listing again after a delay still makes progress, as when RBAC allows list but not watch.
		return nil //nolint:nilerr // See above.
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		live, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			break
		}
		if wanted[live.GetName()] {
			seen(live.GetName(), live)
			if event.Type == watch.Deleted {
				seen(live.GetName(), nil)
			}
		}
	}
	return nil
}
