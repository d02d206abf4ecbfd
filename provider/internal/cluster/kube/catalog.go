package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"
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
	// Down holds the groups whose APIService is not answering, so that their kinds are unknown.
	Down map[string]bool

	// under is the catalog that With has laid this one over, or nil.
	under  *Catalog
	added  []API
	hidden sets.Set[schema.GroupKind]
	// kinds holds the versions of each kind that is added or hidden.
	kinds map[schema.GroupKind][]API
}

// NewCatalog indexes apis.
func NewCatalog(apis []API) *Catalog { return (&Catalog{Down: map[string]bool{}}).With(apis) }

// With returns the catalog with some APIs added, after some kinds are taken out. It copies nothing else, since each chart
// makes several, of a cluster that may have thousands of APIs.
func (c *Catalog) With(apis []API, without ...schema.GroupKind) *Catalog {
	over := &Catalog{Down: c.Down, under: c, added: apis, hidden: sets.New(without...), kinds: map[schema.GroupKind][]API{}}
	for _, kind := range without {
		over.kinds[kind] = nil
	}
	for _, api := range apis {
		if api.Resource != "" {
			over.kinds[api.GroupKind()] = append(slices.Clip(over.Versions(api.GroupKind())), api)
		}
	}
	for _, versions := range over.kinds {
		slices.SortFunc(versions, func(a, b API) int { return version.CompareKubeAwareVersionStrings(b.Version, a.Version) })
	}
	return over
}

// All yields each API.
func (c *Catalog) All(yield func(API) bool) {
	if c.under == nil {
		return
	}
	for api := range c.under.All {
		if !c.hidden.Has(api.GroupKind()) && !yield(api) {
			return
		}
	}
	slices.Values(c.added)(yield)
}

// First returns an API that matches.
func (c *Catalog) First(matches func(API) bool) (_ API, found bool) {
	for api := range c.All {
		if matches(api) {
			return api, true
		}
	}
	return API{}, false
}

// Versions returns the served versions of a kind, the most stable and recent first.
func (c *Catalog) Versions(kind schema.GroupKind) []API {
	versions, isOwn := c.kinds[kind]
	if isOwn || c.under == nil {
		return versions
	}
	return c.under.Versions(kind)
}

// Find returns the API for exactly this version of a kind.
func (c *Catalog) Find(kind schema.GroupVersionKind) (API, bool) {
	for _, api := range c.Versions(kind.GroupKind()) {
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
	if versions := c.Versions(kind.GroupKind()); len(versions) > 0 {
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
	_, found := c.First(func(api API) bool {
		return api.GroupVersion() == want.GroupVersion() && (want.Kind == "" || api.Kind == want.Kind)
	})
	return found
}

// ServesUnknownKinds reports whether an API was declared by its group and version alone, so that any kind may be in it.
func (c *Catalog) ServesUnknownKinds(groupVersion schema.GroupVersion) bool {
	_, found := c.First(func(api API) bool { return api.Kind == "" && api.GroupVersion() == groupVersion })
	return found
}

// Names lists what `.Capabilities.APIVersions` holds: each served "group/version" and "group/version/Kind".
func (c *Catalog) Names() []string {
	names := sets.New[string]()
	for api := range c.All {
		groupVersion := api.GroupVersion().String()
		names.Insert(groupVersion)
		if api.Kind != "" {
			names.Insert(groupVersion + "/" + api.Kind)
		}
	}
	return sets.List(names)
}

// ParseAPI reads "group/version" or "group/version/Kind", as in Helm's capabilities. The core group has no name.
func ParseAPI(name string) schema.GroupVersionKind {
	if i := strings.LastIndex(name, "/"); strings.Count(name, "/") == 2 || strings.HasPrefix(name, "v1/") {
		return schema.FromAPIVersionAndKind(name[:i], name[i+1:])
	}
	return schema.FromAPIVersionAndKind(name, "")
}
