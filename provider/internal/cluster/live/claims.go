package live

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// addStorage reads the claims of the StatefulSets that may be recreated, and for any that is too small, what has a say in its growth.
func addStorage(ctx context.Context, cluster *kube.Client, request plan.Request) (_ plan.Request, err error) {
	sets := slices.DeleteFunc(slices.Clone(request.Target.Objects), func(o object.Object) bool { return !request.Policy.GrowsClaims(o) })
	if request.Storage.Claims, err = claimsOf(ctx, cluster, sets); err != nil {
		return request, err
	}
	classes, needed := request.ClassesToRead()
	if !needed {
		return request, nil
	}
	if request.Storage.Classes, err = Whole(ctx, cluster, classes); err != nil {
		return request, err
	}
	for _, namespace := range namespacesOf(sets) {
		for _, kind := range []schema.GroupKind{object.Quota, object.LimitRange} {
			found, err := listWhole(ctx, cluster, kind.WithVersion("v1"), namespace, metav1.ListOptions{})
			if err != nil && !apierrors.IsForbidden(err) {
				return request, err
			}
			request.Storage.Limits = append(request.Storage.Limits, found...)
		}
	}
	return request, nil
}

// claimsOf finds those of pods that were scaled away too, unless the credentials can't list claims.
func claimsOf(ctx context.Context, cluster *kube.Client, sets []object.Object) (Objects, error) {
	stems := map[object.Key]bool{}
	for _, set := range sets {
		for _, template := range plan.ClaimTemplates(set, nil) {
			stems[template.Stem(set)] = true
		}
	}
	claims := Objects{}
	for _, namespace := range namespacesOf(sets) {
		listed, err := listWhole(ctx, cluster, object.VolumeClaim.WithVersion("v1"), namespace, metav1.ListOptions{})
		if apierrors.IsForbidden(err) {
			var named Objects
			named, err = Whole(ctx, cluster, claimsInUse(sets, namespace))
			maps.Copy(claims, named)
		}
		if err != nil {
			return nil, err
		}
		for _, claim := range listed {
			if stems[plan.ClaimStem(claim.Key())] {
				claims[claim.Key()] = plan.Live{Object: claim.Unstructured}
			}
		}
	}
	return claims, nil
}

func claimsInUse(sets []object.Object, namespace string) (stubs []object.Object) {
	for _, set := range sets {
		for _, claim := range plan.Claims(set) {
			if claim.Namespace == namespace {
				stubs = append(stubs, claim.Stub())
			}
		}
	}
	return stubs
}
