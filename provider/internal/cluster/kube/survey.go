package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// From this many objects of a kind in a namespace, one list of metadata is cheaper than a request for each.
const worthListing = 5

// Survey is what the cluster holds under the names of some objects. An absent object is in neither map.
type Survey[T any] struct {
	Live map[object.Key]*T
	// Unread holds the objects that RBAC hides, or whose API is not answering.
	Unread map[object.Key]error
}

// Err returns why the first unread object could not be read.
func (s Survey[T]) Err() error {
	for _, key := range slices.SortedFunc(maps.Keys(s.Unread), object.Compare) {
		return fmt.Errorf("reading %s: %w", key, s.Unread[key])
	}
	return nil
}

// SurveyHeads reads the metadata of objects. It trusts the APIs as last discovered.
func (c *Client) SurveyHeads(ctx context.Context, objects []object.Object) (Survey[metav1.PartialObjectMetadata], error) {
	return survey(ctx, c, objects, func(api API, key object.Key, listed *metav1.PartialObjectMetadata) (*metav1.PartialObjectMetadata, error) {
		if listed != nil {
			return listed, nil
		}
		return c.Heads(api, key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	})
}

// Survey is SurveyHeads for whole objects.
func (c *Client) Survey(ctx context.Context, objects []object.Object) (Survey[unstructured.Unstructured], error) {
	return survey(ctx, c, objects, func(api API, key object.Key, _ *metav1.PartialObjectMetadata) (*unstructured.Unstructured, error) {
		return c.Resource(api, key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	})
}

func survey[T any](ctx context.Context, c *Client, objects []object.Object,
	read func(API, object.Key, *metav1.PartialObjectMetadata) (*T, error),
) (Survey[T], error) {
	s := Survey[T]{Live: map[object.Key]*T{}, Unread: map[object.Key]error{}}
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return s, err
	}
	type shelf struct {
		api       API
		namespace string
	}
	shelves := map[shelf][]object.Key{}
	for _, o := range objects {
		if api, served := catalog.Nearest(o.GroupVersionKind()); served && o.GetName() != "" {
			at := shelf{api, o.GetNamespace()}
			shelves[at] = append(shelves[at], o.Key())
		} else if catalog.Down[o.Kind().Group] {
			s.Unread[o.Key()] = fmt.Errorf("the APIService for %s is not available", o.Kind().Group)
		}
	}

	var mu sync.Mutex
	// Each shelf goes on at its own pace, and they share the bound on requests.
	slots := make(chan struct{}, concurrency)
	return s, Each(ctx, slices.Collect(maps.Keys(shelves)), func(_ int, at shelf) error {
		var heads map[string]*metav1.PartialObjectMetadata
		if len(shelves[at]) >= worthListing {
			heads = c.listHeads(ctx, at.api, at.namespace)
		}
		return Each(ctx, shelves[at], func(_ int, key object.Key) error {
			if heads != nil && heads[key.Name] == nil {
				return nil
			}
			slots <- struct{}{}
			live, err := read(at.api, key, heads[key.Name])
			<-slots
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				s.Live[key] = live
			case apierrors.IsForbidden(err) || WebhookDown(err):
				s.Unread[key] = err
			case !apierrors.IsNotFound(err):
				return fmt.Errorf("reading %s: %w", key, err)
			}
			return nil
		})
	})
}

// listHeads returns nil if the list fails, or is too long to be worth reading on.
func (c *Client) listHeads(ctx context.Context, api API, namespace string) map[string]*metav1.PartialObjectMetadata {
	list, err := c.Heads(api, namespace).List(ctx, metav1.ListOptions{Limit: 2000})
	if err != nil || list.Continue != "" {
		return nil
	}
	heads := make(map[string]*metav1.PartialObjectMetadata, len(list.Items))
	for i := range list.Items {
		heads[list.Items[i].Name] = &list.Items[i]
	}
	return heads
}
