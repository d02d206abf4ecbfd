package live

import (
	"context"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// ownersOf reads the owners of the objects that are to stay, and theirs. One that can't be read is left out.
func ownersOf(ctx context.Context, cluster *kube.Client, request plan.Request) (map[types.UID]metav1.Object, error) {
	tree := &ownerTree{cluster: cluster}
	found, err := kube.Map(ctx, request.Dependents(), func(o object.Object) (map[types.UID]metav1.Object, error) {
		ancestors := map[types.UID]metav1.Object{}
		if tree.climb(ctx, request.Live[o.Key()].Object, ancestors) != nil {
			maps.DeleteFunc(ancestors, func(_ types.UID, owner metav1.Object) bool { return owner == nil })
		}
		return ancestors, nil
	})
	owners := map[types.UID]metav1.Object{}
	for _, some := range found {
		maps.Copy(owners, some)
	}
	return owners, err
}

// addStrays looks for what the unfinished recreation of a StatefulSet has left without an owner.
func addStrays(ctx context.Context, cluster *kube.Client, request plan.Request) (plan.Request, error) {
	sets := request.UnfinishedSets()
	request.Orphaned = map[object.Key][]object.Key{}
	for _, namespace := range namespacesOf(sets) {
		for _, kind := range []schema.GroupKind{object.Pod, plan.ControllerRevision} {
			api, err := cluster.API(ctx, kind.WithVersion("v1"))
			if err != nil {
				return request, err
			}
			contents, err := list(ctx, cluster, api, namespace)
			if err != nil && !apierrors.IsForbidden(err) {
				return request, err
			}
			for _, found := range contents {
				for _, set := range object.Keys(sets) {
					if _, isDeclared := request.Live[found.Key]; !isDeclared && request.IsOrphaned(set, found) {
						request.Orphaned[set] = append(request.Orphaned[set], found.Key)
						request.Live[found.Key] = plan.Live{Object: found.Object}
					}
				}
			}
		}
	}
	return request, nil
}
