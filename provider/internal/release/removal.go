package release

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// SurveyRemoval reads what an uninstall may leave behind. state is nil if only the records are known, and cluster is nil
// offline. What can't be read is noted as unknown, so it never fails.
func SurveyRemoval(ctx context.Context, cluster *kube.Client, uninstall plan.Change, state *State, others review.Others) review.Removal {
	r := SurveyClaims(ctx, cluster, uninstall)
	r.Others = others
	if review.RemovesWorkload(uninstall) {
		kinds := operatedKinds(ctx, cluster, uninstall, state)
		maps.DeleteFunc(kinds, func(crd string, _ schema.GroupKind) bool { return others.Operated[crd] })
		r.Operated = withInstances(ctx, cluster, kinds)
	}
	return r
}

// SurveyClaims is SurveyRemoval for the volume claims alone.
func SurveyClaims(ctx context.Context, cluster *kube.Client, uninstall plan.Change) review.Removal {
	r := review.Removal{Change: uninstall}
	switch {
	case len(uninstall.Removals()) == 0:
		// The release has passed to someone else.
	case cluster == nil:
		r.UnknownClaims = errOffline
	default:
		r.Claims, r.UnknownClaims = live.InNamespaces(ctx, cluster, object.VolumeClaim, review.ClaimNamespaces(uninstall)...)
	}
	return r
}

// operatedKinds returns, by the names of their CRDs, the kinds that a release defines or whose status it writes.
func operatedKinds(ctx context.Context, cluster *kube.Client, uninstall plan.Change, state *State) map[string]schema.GroupKind {
	objects := plan.Objects(uninstall.Removals())
	crds := object.OfKind(objects, object.CRD)
	if state == nil && cluster != nil {
		// Without the right to list CRDs, the release's roles still tell.
		folder, _ := installedFolder(ctx, cluster, uninstall.Request.Release)
		crds = append(crds, object.Stubs(folder)...)
	}
	kinds := map[string]schema.GroupKind{}
	for _, name := range review.StatusWriterOf(objects) {
		kinds[name] = schema.GroupKind{}
	}
	for _, crd := range crds {
		kinds[crd.GetName()] = schema.GroupKind{}
	}
	for _, crd := range cmp.Or(state, &State{}).CRDs {
		kinds[crd.Name] = schema.GroupKind{Group: crd.Group, Kind: crd.Kind}
	}
	return kinds
}

func withInstances(ctx context.Context, cluster *kube.Client, kinds map[string]schema.GroupKind) (operated []review.Operated) {
	var crds []object.Object
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		crds = append(crds, object.Key{GroupKind: object.CRD, Name: name}.Stub())
	}
	found := live.Objects{}
	err := errOffline
	if cluster != nil && len(crds) > 0 {
		err = live.AddContents(ctx, cluster, found, crds)
	}
	for _, crd := range crds {
		entry := found[crd.Key()]
		operated = append(operated, review.Operated{CRD: crd.GetName(), Kind: kinds[crd.GetName()], Instances: entry.Contents, Unknown: cmp.Or(entry.UnknownContents, err)})
	}
	return operated
}
