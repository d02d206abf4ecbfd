package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// limits returns the ResourceQuotas and LimitRanges of a namespace, each with the spec that the chart is about to give it.
func (g grower) limits(namespace string) (limits []object.Object) {
	for _, live := range g.Storage.Limits {
		if live.GetNamespace() != namespace {
			continue
		}
		if own, templated := g.wanted[live.Key()]; templated {
			live = object.Object{Unstructured: live.DeepCopy()}
			live.Object["spec"] = own.Object["spec"]
		}
		limits = append(limits, live)
	}
	return limits
}

// limitObstacle names the LimitRange that allows no claim of a size, if there is one.
func (g grower) limitObstacle(claim *unstructured.Unstructured, size *resource.Quantity) string {
	for _, limits := range object.OfKind(g.limits(claim.GetNamespace()), object.LimitRange) {
		for _, limit := range object.Items(limits.Object, "spec", "limits") {
			most := quantityAt(limit, "max", "storage")
			isExceeded := most != nil && size.Cmp(*most) > 0
			if limit["type"] == string(corev1.LimitTypePersistentVolumeClaim) && isExceeded {
				return fmt.Sprintf("%s allows no more than %s", limits.Key(), most)
			}
		}
	}
	return ""
}

// charge takes what a claim needs to grow from its namespace's quotas, or else names the one that has too little left.
func (g grower) charge(claim *unstructured.Unstructured, size *resource.Quantity) string {
	ofClass := classOf(claim).Name + ".storageclass.storage.k8s.io/requests.storage"
	charged := map[quotaEntry]*resource.Quantity{}
	// A quota with scopes covers only some claims, and is left to the API server.
	unscoped := slices.DeleteFunc(object.OfKind(g.limits(claim.GetNamespace()), object.Quota), func(quota object.Object) bool {
		return object.Field[any](quota.Object, "spec", "scopeSelector") != nil
	})
	for _, quota := range unscoped {
		for _, name := range []string{string(corev1.ResourceRequestsStorage), ofClass} {
			hard := quantityAt(quota.Object, "spec", "hard", name)
			if hard == nil {
				continue
			}
			entry := quotaEntry{quota.Key(), name}
			total := size.DeepCopy()
			total.Sub(*quantityAt(claim.Object, SizePath...))
			if used := cmp.Or(g.used[entry], quantityAt(quota.Object, "status", "used", name)); used != nil {
				total.Add(*used)
			}
			if total.Cmp(*hard) > 0 {
				return fmt.Sprintf("%s has too little %s left", quota.Key(), name)
			}
			charged[entry] = &total
		}
	}
	maps.Copy(g.used, charged)
	return ""
}
