package dependency

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Offer is the APIs that a Chart of the program brings.
type Offer struct {
	// Name is the Chart's name in the program.
	Name    string
	Release object.Release
	// Cluster is a kube.Fingerprint, and empty if the cluster is not known.
	Cluster string
	CRDs    []model.CRD
	APIs    []string
	// After holds the releases that it depends on.
	After []object.Release
	// Installed says that the stack had it before this run.
	Installed bool
}

// Brings reports whether it has an API, named as "group/version", "group/version/Kind" or by its CRD.
func (o Offer) Brings(name string) bool {
	wanted := kube.ParseAPI(name)
	return slices.ContainsFunc(o.CRDs, func(crd model.CRD) bool {
		return crd.Name == name || crd.Group == wanted.Group && slices.Contains(crd.Versions, wanted.Version) && (wanted.Kind == "" || wanted.Kind == crd.Kind)
	}) || slices.ContainsFunc(o.APIs, func(api string) bool {
		has := kube.ParseAPI(api)
		return has.GroupVersion() == wanted.GroupVersion() && (has.Kind == "" || wanted.Kind == "" || has.Kind == wanted.Kind)
	})
}

// Unrelated returns the offers of the other releases on a cluster, but for those that a release depends on.
func Unrelated(offers []Offer, release object.Release, cluster string, links []*Link) []Offer {
	dependencies := Closure(links)
	return slices.DeleteFunc(slices.Clone(offers), func(o Offer) bool {
		elsewhere := o.Cluster != "" && cluster != "" && o.Cluster != cluster
		return elsewhere || o.Release == release || slices.ContainsFunc(dependencies, func(l *Link) bool { return l.Release == o.Release })
	})
}

// Contest returns a model as it is if the offer comes first, and as it is if it doesn't. Either is m itself where that
// is so already, and both are if a dependency or something outside the stack brings the same APIs.
func (o Offer) Contest(m *model.Model) (with, without *model.Model) {
	var crds []object.Object
	goes := model.Dependency{Name: o.Name, Pending: true}
	for _, crd := range o.CRDs {
		switch served := len(m.APIs.Versions(crd.GroupKind())) > 0; {
		case m.Declared(crd.GroupKind()):
		case !served:
			crds = append(crds, crd.Sketch())
		case o.Installed:
			goes.Drops = append(goes.Drops, crd.GroupKind())
		}
	}
	comes := model.FromCRDs(o.Name, crds)
	comes.APIs = slices.DeleteFunc(slices.Clone(o.APIs), m.APIs.Serves)
	with, without = m, m
	if len(comes.CRDs)+len(comes.APIs) > 0 {
		with = m.With(comes)
	}
	if len(goes.Drops) > 0 {
		without = m.With(goes)
	}
	return with, without
}

// Groups returns the API groups that it brings.
func (o Offer) Groups() (groups []string) {
	for _, crd := range o.CRDs {
		groups = append(groups, crd.Group)
	}
	for _, api := range o.APIs {
		groups = append(groups, kube.ParseAPI(api).Group)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
