package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// API is a kind as served at one version.
type API struct {
	schema.GroupVersionKind
	// Resource is the plural name in URLs. It is empty for a kind that only a subresource uses, such as Scale.
	Resource   string
	Namespaced bool
	Listable   bool
	// UnknownResource says that only the kind is known, so that Resource and Namespaced may be wrong.
	UnknownResource bool
}

// GVR is the API's address.
func (a API) GVR() schema.GroupVersionResource { return a.GroupVersion().WithResource(a.Resource) }

// Catalog is the set of APIs that a cluster serves.
type Catalog struct {
	All []API
	// Down holds the groups whose APIService is not answering, so that their kinds are unknown.
	Down  map[string]bool
	kinds map[schema.GroupKind][]API
}

// NewCatalog indexes apis.
func NewCatalog(apis []API) *Catalog {
	c := &Catalog{All: apis, Down: map[string]bool{}, kinds: map[schema.GroupKind][]API{}}
	for _, api := range apis {
		if api.Resource != "" {
			c.kinds[api.GroupKind()] = append(c.kinds[api.GroupKind()], api)
		}
	}
	for _, versions := range c.kinds {
		slices.SortFunc(versions, func(a, b API) int { return version.CompareKubeAwareVersionStrings(b.Version, a.Version) })
	}
	return c
}

// Versions returns the served versions of a kind, the most stable and recent first.
func (c *Catalog) Versions(kind schema.GroupKind) []API { return c.kinds[kind] }

// Find returns the API for exactly this version of a kind.
func (c *Catalog) Find(kind schema.GroupVersionKind) (API, bool) {
	for _, api := range c.kinds[kind.GroupKind()] {
		if api.Version == kind.Version {
			return api, true
		}
	}
	return API{}, false
}

// Nearest is Find, but falls back on another version of the kind.
func (c *Catalog) Nearest(kind schema.GroupVersionKind) (API, bool) {
	if api, ok := c.Find(kind); ok {
		return api, true
	}
	if versions := c.kinds[kind.GroupKind()]; len(versions) > 0 {
		return versions[0], true
	}
	return API{}, false
}

// Scope is an object.Scopes.
func (c *Catalog) Scope(kind schema.GroupKind) (namespaced, known bool) {
	api, known := c.Nearest(kind.WithVersion(""))
	return api.Namespaced, known
}

// Serves reports whether "group/version" or "group/version/Kind" is served.
func (c *Catalog) Serves(name string) bool {
	want := ParseAPI(name)
	return slices.ContainsFunc(c.All, func(api API) bool {
		return api.GroupVersion() == want.GroupVersion() && (want.Kind == "" || api.Kind == want.Kind)
	})
}

// ServesUnknownKinds reports whether an API was declared by its group and version alone, so that any kind may be in it.
func (c *Catalog) ServesUnknownKinds(groupVersion schema.GroupVersion) bool {
	return slices.ContainsFunc(c.All, func(api API) bool { return api.Kind == "" && api.GroupVersion() == groupVersion })
}

// Names lists what `.Capabilities.APIVersions` holds: each served "group/version" and "group/version/Kind".
func (c *Catalog) Names() []string {
	names := map[string]bool{}
	for _, api := range c.All {
		groupVersion := api.GroupVersion().String()
		names[groupVersion] = true
		if api.Kind != "" {
			names[groupVersion+"/"+api.Kind] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// ParseAPI reads "group/version" or "group/version/Kind", as in Helm's capabilities. The core group has no name.
func ParseAPI(name string) schema.GroupVersionKind {
	if i := strings.LastIndex(name, "/"); strings.Count(name, "/") == 2 || strings.HasPrefix(name, "v1/") {
		return schema.FromAPIVersionAndKind(name[:i], name[i+1:])
	}
	return schema.FromAPIVersionAndKind(name, "")
}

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
