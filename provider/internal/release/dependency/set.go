package dependency

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
)

// Offline describes the cluster that an offline preview assumes.
type Offline struct {
	KubeVersion string
	APIVersions []string
}

// Set is a release's dependencies, with the cluster that they are laid over.
type Set struct {
	Connection *kube.Connection
	// Cluster is nil offline.
	Cluster *kube.Client
	Offline Offline
	// AsVersion, if set, is the version of Kubernetes that the cluster is taken to run.
	AsVersion string

	Links []*Link
	// Expected is what the user says will be there, or nil. An update waits for it, for up to Timeout.
	Expected *Link
	Timeout  time.Duration
}

// Model is the cluster as it will be at the release's turn. A preview assumes the expected APIs.
func (s Set) Model(ctx context.Context, preview bool) (*model.Model, error) {
	// A dependency on another cluster only orders the work.
	links := slices.DeleteFunc(Closure(s.Links), func(l *Link) bool { return !l.mayBeOn(ctx, s.Connection, s.Cluster) })
	expected := cmp.Or(s.Expected, &Link{})
	if !preview {
		if err := s.await(ctx, links, expected); err != nil {
			return nil, err
		}
	}
	base, err := s.Base(ctx)
	if err != nil {
		return nil, err
	}
	var dependencies []model.Dependency
	for _, l := range append(links, expected) {
		dependencies = append(dependencies, l.describe(ctx, base, preview))
	}
	if s.AsVersion != "" {
		// Only now, since other releases share what a dependency is found to bring.
		if base, err = base.As(s.AsVersion); err != nil {
			return nil, err
		}
	}
	return model.New(base, dependencies), nil
}

// Base is the cluster as it is, or offline a new one.
func (s Set) Base(ctx context.Context) (model.Base, error) {
	if s.Cluster == nil {
		return model.Offline(s.Offline.KubeVersion, s.Offline.APIVersions)
	}
	catalog, err := s.Cluster.Catalog(ctx)
	return model.Live(s.Cluster, catalog), err
}

func (s Set) await(ctx context.Context, links []*Link, expected *Link) error {
	var likely []string
	for _, l := range links {
		likely = append(likely, l.Awaited...)
	}
	// Another provider's CRD may be on another cluster. If it is needed and missing, the checks say so.
	wait := ready.Wait{Cluster: s.Cluster, Stage: "dependencies", Timeout: 10 * time.Second}
	_ = wait.APIs(ctx, likely, nil)
	wait.Timeout = s.Timeout
	if err := wait.APIs(ctx, expected.Awaited, nil); err != nil {
		return fmt.Errorf("waiting for expectedApis and expectedCrds: %w", err)
	}
	return nil
}
