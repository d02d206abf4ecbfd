package live

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// InNamespaces lists the metadata of the objects of a built-in kind.
func InNamespaces(ctx context.Context, cluster *kube.Client, kind schema.GroupKind, namespaces ...string) ([]plan.Content, error) {
	api, err := cluster.API(ctx, kind.WithVersion("v1"))
	if err != nil {
		return nil, err
	}
	found, err := kube.Map(ctx, namespaces, func(namespace string) ([]plan.Content, error) { return list(ctx, cluster, api, namespace) })
	return slices.Concat(found...), err
}
