// Package model is the cluster as it will be when a chart's turn comes: a live cluster or an offline baseline,
// with the chart's declared dependencies laid over it.
package model

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Model answers what a render and its checks ask of a cluster.
type Model struct {
	Base
	// APIs is the base's catalog with the dependencies laid over it.
	APIs *kube.Catalog

	dependencies []Dependency
	laid         map[schema.GroupKind]laidCRD
}

type laidCRD struct {
	CRD
	from *Dependency
}

// New lays dependencies over base, the later over the earlier.
// A dependency that is already applied is left to a live cluster to show, since the cluster is what `up` will meet.
func New(base Base, dependencies []Dependency) *Model {
	m := &Model{Base: base, dependencies: dependencies, laid: map[schema.GroupKind]laidCRD{}}
	var names []string
	var dropped []schema.GroupKind
	for i := range dependencies {
		d := &dependencies[i]
		if !m.overlays(d) {
			continue
		}
		names = append(names, d.APIs...)
		dropped = append(dropped, d.Drops...)
		for _, crd := range d.CRDs {
			_, laid := m.laid[crd.GroupKind()]
			if _, served := base.Catalog.Scope(crd.GroupKind()); !d.Expected || !served && !laid {
				m.laid[crd.GroupKind()] = laidCRD{CRD: crd, from: d}
			}
		}
	}
	var defined, others []kube.API
	for _, crd := range m.laid {
		defined = append(defined, crd.apis()...)
	}
	withCRDs := base.served().With(defined, slices.AppendSeq(dropped, maps.Keys(m.laid))...)
	for _, name := range slices.DeleteFunc(names, withCRDs.Serves) {
		others = append(others, named(name))
	}
	m.APIs = withCRDs.With(others)
	return m
}

// With returns the model with one more dependency on top.
func (m *Model) With(d Dependency) *Model {
	return New(m.Base, append(slices.Clip(m.dependencies), d))
}

// WithStandIns returns the model with some objects for a template to find, where no cluster answers its lookup.
func (m *Model) WithStandIns(objects Snapshot) *Model {
	base := m.Base
	base.standIns = objects
	return New(base, m.dependencies)
}

// Outstanding names the APIs that dependencies have promised, and that are not served.
func (m *Model) Outstanding() (names []string) {
	for _, d := range m.dependencies {
		names = append(names, slices.DeleteFunc(slices.Clone(d.Promised), m.APIs.Serves)...)
	}
	return names
}

// AsPromised returns the model as it will be once nothing is outstanding.
func (m *Model) AsPromised() *Model {
	dependencies := slices.Clone(m.dependencies)
	for _, d := range m.dependencies {
		if len(d.Promised) > 0 {
			dependencies = append(dependencies, d.promise())
		}
	}
	return New(m.Base, dependencies)
}

// Over returns the model with a later catalog of the same cluster.
func (m *Model) Over(catalog *kube.Catalog) *Model {
	return New(Live(m.Cluster, catalog), m.dependencies)
}

// dropsCRD reports a live CRD that a pending dependency deletes.
func (m *Model) dropsCRD(u *unstructured.Unstructured) bool {
	o := object.Object{Unstructured: u}
	return o.Kind() == object.CRD && slices.ContainsFunc(m.dependencies, func(d Dependency) bool {
		return m.overlays(&d) && slices.Contains(d.Drops, object.DefinedKind(o))
	})
}

// HasPending reports whether a dependency has yet to be applied.
func (m *Model) HasPending() bool {
	return slices.ContainsFunc(m.dependencies, func(d Dependency) bool { return d.Pending })
}

func (m *Model) overlays(d *Dependency) bool { return d.Pending || m.Offline() }

// Declared reports whether a dependency accounts for a kind, pending or not.
func (m *Model) Declared(kind schema.GroupKind) bool {
	return slices.ContainsFunc(m.dependencies, func(d Dependency) bool {
		return slices.ContainsFunc(d.CRDs, func(crd CRD) bool { return crd.GroupKind() == kind }) ||
			slices.ContainsFunc(d.APIs, func(name string) bool { return kube.ParseAPI(name).Group == kind.Group })
	})
}

// UnknownAPIs names the dependencies whose APIs could not be worked out.
func (m *Model) UnknownAPIs() []string {
	var names []string
	for _, d := range m.dependencies {
		if d.UnknownAPIs {
			names = append(names, d.Name)
		}
	}
	return names
}

// Definition returns the CRD of a kind as it will be, or nil if there is none to read. The caller must not change it.
func (m *Model) Definition(ctx context.Context, kind schema.GroupKind) (*unstructured.Unstructured, error) {
	if crd, ok := m.laid[kind]; ok {
		return crd.from.object(ctx, crd.Key()), nil
	}
	api, served := m.Catalog.Nearest(kind.WithVersion(""))
	if !served || m.Offline() {
		return nil, nil
	}
	key := object.Key{GroupKind: object.CRD, Name: api.Resource + "." + kind.Group}
	crd, err := m.Cluster.Get(ctx, key, "v1")
	if apierrors.IsForbidden(err) {
		if copies := m.applied(ctx, key); len(copies) > 0 {
			return copies[len(copies)-1], nil
		}
	}
	return crd, err
}

// applied stands in for a read that RBAC forbids, with what the dependencies that are left to the cluster hold.
// A key without a name or a namespace matches any.
func (m *Model) applied(ctx context.Context, wanted object.Key) []*unstructured.Unstructured {
	selector := object.Selector{Group: &wanted.Group, Kind: wanted.Kind, Namespace: wanted.Namespace, Name: wanted.Name}
	var found []*unstructured.Unstructured
	for _, d := range m.dependencies {
		if m.overlays(&d) || wanted.GroupKind == object.CRD && !slices.ContainsFunc(d.CRDs, func(crd CRD) bool { return selector.Matches(crd.Key()) }) {
			continue
		}
		snapshot := d.snapshot(ctx)
		for key := range snapshot {
			if selector.Matches(key) {
				found = append(found, snapshot.Get(key))
			}
		}
	}
	return found
}

// Will reports whether a pending dependency brings the object.
func (m *Model) Will(ctx context.Context, key object.Key) bool {
	return slices.ContainsFunc(m.dependencies, func(d Dependency) bool { return d.Pending && d.snapshot(ctx)[key] != nil })
}

// Applied returns some objects of the dependencies that the cluster shows already. areAllKnown is false if a release's can't be told.
func (m *Model) Applied(ctx context.Context, picks func(object.Key) bool) (objects []object.Object, areAllKnown bool) {
	areAllKnown = true
	for _, d := range m.dependencies {
		if m.overlays(&d) {
			continue
		}
		snapshot := d.snapshot(ctx)
		if snapshot == nil && d.Release.Name != "" {
			areAllKnown = false
		}
		for key := range snapshot {
			if picks(key) {
				objects = append(objects, object.Object{Unstructured: snapshot.Get(key)})
			}
		}
	}
	return objects, areAllKnown
}

// Releases reports whether owner is a pending dependency whose upgrade gives up the object.
func (m *Model) Releases(ctx context.Context, owner object.Release, key object.Key) bool {
	return slices.ContainsFunc(m.dependencies, func(d Dependency) bool {
		return d.Pending && d.Release == owner && d.snapshot(ctx) != nil && d.snapshot(ctx)[key] == nil
	})
}
