// Package dependency describes what a release comes after, and lays that over the cluster.
package dependency

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
)

// Link is a dependency.
type Link struct {
	// ID is how the engine names it.
	ID string
	// Next holds its own dependencies, which only a Chart shows.
	Next []*Link
	// Release is set if it is one of ours.
	Release object.Release
	// Connection is set if this process serves it.
	Connection *kube.Connection
	// Cluster is a kube.Fingerprint.
	Cluster, ClusterUID string
	// Digest changes when its APIs do. It is empty if it brings none, and meaningless if they are Unknown.
	Digest          string
	Unknown, Secret bool
	// Schemas is like Digest, but doesn't change with the labels of its CRDs. It is empty too where that can't be told.
	Schemas string
	// Kinds are those that its CRDs define.
	Kinds []schema.GroupKind
	// Awaited names the APIs to wait for, since its own completion doesn't show that they are served.
	Awaited []string
	// In a preview, Changes says that it is about to be updated. Planned has its object, if the program declares that.
	Changes bool
	Planned map[object.Key]export.Planned

	// Model is what its outputs say of it.
	Model model.Dependency
	// Declared says that nothing tells whether the cluster has it already, so that a preview takes it to be pending.
	Declared bool
	// Chart is set if its objects can be had by a render.
	Chart *Chart
}

// Brings notes the link's APIs.
func (l *Link) Brings(crds []model.CRD, apis []string) {
	if len(crds)+len(apis) == 0 {
		return
	}
	// Stored inputs hold a Digest that was made without those of the schemas.
	crds = slices.Clone(crds)
	schemas := make([]string, len(crds))
	for i, crd := range crds {
		schemas[i], crds[i].SchemaDigest = crd.SchemaDigest, ""
		l.Kinds = append(l.Kinds, crd.GroupKind())
	}
	if l.Digest = object.Digest(crds, apis); !slices.Contains(schemas, "") {
		l.Schemas = object.Digest(schemas, apis)
	}
}

// Closure returns links with all that they depend on, each after its own dependencies.
func Closure(links []*Link) []*Link {
	var all []*Link
	seen := map[*Link]bool{}
	var visit func([]*Link)
	visit = func(links []*Link) {
		for _, l := range links {
			if !seen[l] {
				seen[l] = true
				visit(l.Next)
				all = append(all, l)
			}
		}
	}
	visit(links)
	return all
}

// Sum returns a link that stands for the APIs of all the links. Its digest is empty if they bring none.
func Sum(links []*Link) (sum Link) {
	var digests, schemas []string
	for _, l := range links {
		sum.Unknown = sum.Unknown || l.Unknown
		sum.Secret = sum.Secret || l.Secret
		if l.Digest != "" {
			digests, schemas = append(digests, l.Digest), append(schemas, l.Schemas)
		}
	}
	if slices.Sort(digests); len(digests) > 0 {
		sum.Digest = object.Digest(digests)
	}
	if slices.Sort(schemas); len(schemas) > 0 && schemas[0] != "" {
		sum.Schemas = object.Digest(schemas)
	}
	return sum
}

// UpstreamOf sums up what links, and all that they depend on, have yet to do.
func UpstreamOf(links []*Link) export.Upstream {
	upstream := export.Upstream{Planned: map[object.Key]export.Planned{}}
	for _, l := range Closure(links) {
		upstream.Changes = upstream.Changes || l.Changes
		maps.Copy(upstream.Planned, l.Planned)
	}
	return upstream
}

// describe gives the dependency as the model takes it. It may be slow in a preview.
func (l *Link) describe(ctx context.Context, base model.Base, preview bool) model.Dependency {
	d := l.Model
	if l.Declared {
		d.Pending = preview
	}
	if l.Chart != nil {
		return l.Chart.describe(ctx, d, base, preview)
	}
	return d
}

// mayBeOn reports whether the dependency may be on a connection's cluster. cluster is nil offline.
func (l *Link) mayBeOn(ctx context.Context, c *kube.Connection, cluster *kube.Client) bool {
	switch {
	case l.Connection == c:
		return true
	case c.IsUnknown():
		return l.Connection == nil && l.Cluster == ""
	case l.Connection != nil && l.Connection.IsUnknown():
		return false
	case cluster != nil && l.ClusterUID != "" && c.UID(ctx) != "":
		return c.UID(ctx) == l.ClusterUID
	}
	return l.Cluster == "" || c.Server() == "" || kube.Fingerprint(c.Server()) == l.Cluster
}
