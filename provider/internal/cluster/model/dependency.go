package model

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Dependency is something that will be in the cluster before the chart's turn comes.
type Dependency struct {
	// Name is how messages refer to it.
	Name string
	// Release is set if the dependency is a Helm release.
	Release object.Release
	CRDs    []CRD
	// APIs are "group/version" or "group/version/Kind" names, for which there is no CRD to read.
	APIs []string
	// Promised names those of its APIs that a Job or an operator brings, perhaps only after the dependency is done.
	Promised []string
	// Drops are the kinds whose CRDs its pending upgrade deletes.
	Drops []schema.GroupKind
	// Pending says that the cluster doesn't show this dependency as it will be.
	Pending bool
	// Expected says that a user described it, so what the cluster really serves takes precedence.
	Expected bool
	// UnknownAPIs says that it may bring APIs that could not be worked out.
	UnknownAPIs bool
	// Objects gives its objects. It may be nil or give nil, and may be slow on its first call.
	Objects func(context.Context) Snapshot
	// UnknownFields holds the fields of those objects that are not known yet.
	UnknownFields diff.Fields

	decoded map[object.Key]object.Object
}

// Snapshot holds objects as JSON, which takes a fraction of the memory of their decoded form.
type Snapshot map[object.Key][]byte

// Add stores an object.
func (s Snapshot) Add(u *unstructured.Unstructured) {
	if data, err := json.Marshal(u.Object); err == nil {
		s[object.KeyOf(u)] = data
	}
}

// AddNamespace stores the namespace that createNamespace makes if it is missing, unless the chart has its own.
func (s Snapshot) AddNamespace(release object.Release) {
	if s[release.NamespaceKey()] == nil {
		s.Add(release.NewNamespace().Unstructured)
	}
}

// Get returns a copy of an object as the cluster will show it, or nil.
func (s Snapshot) Get(key object.Key) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	if json.Unmarshal(s[key], &u.Object) != nil {
		return nil
	}
	if key.GroupKind == object.CRD {
		return object.Established(u)
	}
	return object.AsStored(object.Object{Unstructured: u}).Unstructured
}

// Fixed makes a Dependency.Objects from a snapshot that is already known.
func Fixed(s Snapshot) func(context.Context) Snapshot {
	return func(context.Context) Snapshot { return s }
}

// FromCRDs describes CRD objects as a pending dependency.
func FromCRDs(name string, crds []object.Object) Dependency {
	dependency := Dependency{Name: name, Pending: true, decoded: object.Index(crds)}
	for _, crd := range crds {
		dependency.CRDs = append(dependency.CRDs, outline(crd.Unstructured))
	}
	return dependency
}

// promise describes what the dependency has promised, and none of its other objects. No CRD has a body.
func (d Dependency) promise() Dependency {
	promised := Dependency{Name: d.Name, APIs: d.Promised, Pending: true, Expected: true}
	for _, crd := range d.CRDs {
		if slices.ContainsFunc(d.Promised, func(name string) bool { return kube.ParseAPI(name).GroupKind() == crd.GroupKind() }) {
			promised.CRDs = append(promised.CRDs, crd)
		}
	}
	return promised
}

func (d *Dependency) snapshot(ctx context.Context) Snapshot {
	if d.Objects == nil {
		return nil
	}
	return d.Objects(ctx)
}

func (d *Dependency) object(ctx context.Context, key object.Key) *unstructured.Unstructured {
	if crd, ok := d.decoded[key]; ok {
		return object.Established(&unstructured.Unstructured{Object: maps.Clone(crd.Object)})
	}
	return d.snapshot(ctx).Get(key)
}
