package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// ErrNotServed means that the cluster has no such kind, and so no objects of it.
var ErrNotServed = errors.New("the cluster doesn't serve this kind")

// Concurrency bounds the requests that one release has in flight. A far cluster costs a round trip for each such batch.
const Concurrency = 48

// API finds how to reach a kind, at the given version if that is served. It rediscovers before giving up.
func (c *Client) API(ctx context.Context, kind schema.GroupVersionKind) (API, error) {
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return API{}, err
	}
	if api, ok := catalog.Nearest(kind); ok {
		return api, nil
	}
	if catalog, err = c.Rediscover(ctx); err != nil {
		return API{}, err
	}
	if api, ok := catalog.Nearest(kind); ok {
		return api, nil
	}
	if catalog.Down[kind.Group] {
		return API{}, fmt.Errorf("the APIService for %s is not available", kind.Group)
	}
	return API{}, fmt.Errorf("%s: %w", kind.GroupKind(), ErrNotServed)
}

// Reader reads the objects of one API in one namespace.
type Reader[T, List any] interface {
	Get(ctx context.Context, name string, options metav1.GetOptions, subresources ...string) (*T, error)
	List(ctx context.Context, options metav1.ListOptions) (*List, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// Resource reads whole objects.
func (c *Client) Resource(api API, namespace string) Reader[unstructured.Unstructured, unstructured.UnstructuredList] {
	return c.Dynamic.Resource(api.GVR()).Namespace(api.Scope(namespace))
}

// Heads is Resource for metadata alone.
func (c *Client) Heads(api API, namespace string) Reader[metav1.PartialObjectMetadata, metav1.PartialObjectMetadataList] {
	return c.Metadata.Resource(api.GVR()).Namespace(api.Scope(namespace))
}

// Scope returns the namespace, or none if the API is cluster-scoped.
func (a API) Scope(namespace string) string {
	if a.Namespaced {
		return namespace
	}
	return ""
}

// Get reads an object, at the given version if that is served. It returns nil if the object or its kind doesn't exist.
func (c *Client) Get(ctx context.Context, key object.Key, version string) (*unstructured.Unstructured, error) {
	return get(ctx, c, c.Resource, key, version)
}

// Head is Get for the metadata alone, which is far smaller for a CRD.
func (c *Client) Head(ctx context.Context, key object.Key, version string) (*metav1.PartialObjectMetadata, error) {
	return get(ctx, c, c.Heads, key, version)
}

func get[T, List any](ctx context.Context, c *Client, reader func(API, string) Reader[T, List], key object.Key, version string) (found *T, err error) {
	api, err := c.API(ctx, key.WithVersion(version))
	if err == nil {
		found, err = reader(api, key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNotServed) {
		return nil, nil
	}
	return found, err
}

// Map is Each for calls that have results, which it returns in the items' order.
func Map[T, R any](ctx context.Context, items []T, do func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	return results, Each(ctx, items, func(i int, item T) (err error) {
		results[i], err = do(item)
		return err
	})
}

// Each calls do for all items, several at a time, and returns every failure in the items' order.
func Each[T any](ctx context.Context, items []T, do func(int, T) error) error {
	failures := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(Concurrency)
	for i, item := range items {
		group.Go(func() error {
			if ctx.Err() == nil {
				failures[i] = do(i, item)
			}
			return nil
		})
	}
	_ = group.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(failures...)
}

// Refused reports whether the API server, or a webhook, judged a request and turned it down.
func Refused(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code >= http.StatusBadRequest && status.Status().Code < http.StatusInternalServerError
}
