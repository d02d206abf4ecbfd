package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

type discoveryCache struct {
	fetching sync.Mutex
	started  time.Time
	latest   atomic.Pointer[Catalog]
}

// Catalog returns the APIs as last discovered.
func (c *Client) Catalog(ctx context.Context) (*Catalog, error) {
	if catalog := c.discovery.latest.Load(); catalog != nil {
		return catalog, nil
	}
	return c.Rediscover(ctx)
}

// Rediscover returns the APIs as they are now. Callers that arrive together share one request.
func (c *Client) Rediscover(ctx context.Context) (*Catalog, error) {
	return c.DiscoveredSince(ctx, time.Now())
}

// DiscoveredSince returns the APIs as they were at some time after the given one.
func (c *Client) DiscoveredSince(ctx context.Context, since time.Time) (*Catalog, error) {
	c.discovery.fetching.Lock()
	defer c.discovery.fetching.Unlock()
	if c.discovery.started.After(since) {
		return c.discovery.latest.Load(), nil
	}
	started := time.Now()
	_, lists, err := c.Typed.Discovery().ServerGroupsAndResourcesWithContext(discovering(ctx))
	var partial *discovery.ErrGroupDiscoveryFailed
	if errors.As(err, &partial) {
		err = cmp.Or(context.Cause(ctx), clusterFault(partial))
	}
	if err != nil {
		return nil, fmt.Errorf("discovering the cluster's APIs: %w", err)
	}
	var apis []API
	for _, list := range lists {
		for _, resource := range list.APIResources {
			api := API{GroupVersionKind: schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind), Namespaced: resource.Namespaced}
			if !strings.Contains(resource.Name, "/") {
				api.Resource = resource.Name
				api.Listable = slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "delete")
			}
			apis = append(apis, api)
		}
	}
	catalog := NewCatalog(apis)
	if partial != nil {
		for groupVersion := range partial.Groups {
			catalog.Down[groupVersion.Group] = true
		}
	}
	c.discovery.latest.Store(catalog)
	c.discovery.started = started
	return catalog, nil
}

// clusterFault returns a failure that is not the fault of the group that met it.
func clusterFault(partial *discovery.ErrGroupDiscoveryFailed) error {
	for _, err := range partial.Groups {
		if isFinal(err) {
			return err
		}
	}
	return nil
}

// Lacks reports that the cluster says it doesn't serve "group/version" or "group/version/Kind". Unlike a discovery, that costs
// the same however many APIs it has.
func (c *Client) Lacks(ctx context.Context, name string) bool {
	want := ParseAPI(name)
	list, err := c.Typed.Discovery().ServerResourcesForGroupVersionWithContext(discovering(ctx), want.GroupVersion().String())
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	return !slices.ContainsFunc(list.APIResources, func(resource metav1.APIResource) bool { return want.Kind == "" || resource.Kind == want.Kind })
}
