package chain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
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
	// Connection is the key of its connection if this process serves it. Cluster is a Fingerprint.
	Connection, Cluster, ClusterUID string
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
	Describer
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

// Describer gives a dependency as the model takes it. It may be slow in a preview.
type Describer interface {
	Describe(ctx context.Context, base model.Base, preview bool) model.Dependency
}

// Declared is a dependency whose description is at hand. A preview takes it to be pending.
type Declared model.Dependency

// Describe implements Describer.
func (d Declared) Describe(_ context.Context, _ model.Base, preview bool) model.Dependency {
	d.Pending = preview
	return model.Dependency(d)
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

// Offline describes the cluster that an offline preview assumes.
type Offline struct {
	KubeVersion string
	APIVersions []string
}

// Surroundings are a release's cluster and dependencies.
type Surroundings struct {
	Connection *Connection
	// Cluster is nil offline.
	Cluster *kube.Client
	Offline Offline
	Links   []*Link
	// Expected is what the user says will be there.
	Expected *Link
	// Preview assumes the expected APIs. An update waits for them, for up to Timeout.
	Preview bool
	Timeout time.Duration
}

// Model is the cluster as it will be at the release's turn.
func (s Surroundings) Model(ctx context.Context) (*model.Model, error) {
	// A dependency on another cluster only orders the work.
	links := slices.DeleteFunc(Closure(s.Links), func(l *Link) bool { return !s.Connection.hosts(ctx, s.Cluster, l) })
	if !s.Preview {
		if err := s.await(ctx, links); err != nil {
			return nil, err
		}
	}
	base, err := s.Base(ctx)
	if err != nil {
		return nil, err
	}
	var dependencies []model.Dependency
	for _, l := range append(links, s.Expected) {
		dependencies = append(dependencies, l.Describe(ctx, base, s.Preview))
	}
	return model.New(base, dependencies), nil
}

// Upstream is UpstreamOf the dependencies.
func (s Surroundings) Upstream() export.Upstream { return UpstreamOf(s.Links) }

// Base is the cluster as it is, or the stand-in for a new one.
func (s Surroundings) Base(ctx context.Context) (model.Base, error) {
	if s.Cluster == nil {
		return model.Offline(s.Offline.KubeVersion, s.Offline.APIVersions)
	}
	catalog, err := s.Cluster.Catalog(ctx)
	return model.Live(s.Cluster, catalog), err
}

func (s Surroundings) await(ctx context.Context, links []*Link) error {
	var likely []string
	for _, l := range links {
		likely = append(likely, l.Awaited...)
	}
	// Another provider's CRD may be on another cluster. If it is needed and missing, the checks say so.
	wait := ready.Wait{Cluster: s.Cluster, Stage: "dependencies", Timeout: 10 * time.Second}
	_ = wait.APIs(ctx, likely, nil)
	wait.Timeout = s.Timeout
	if err := wait.APIs(ctx, s.Expected.Awaited, nil); err != nil {
		return fmt.Errorf("waiting for expectedApis and expectedCrds: %w", err)
	}
	return nil
}
