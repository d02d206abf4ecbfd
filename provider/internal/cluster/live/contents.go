package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// AddContents notes in found what each CRD and each Namespace among objects holds.
func AddContents(ctx context.Context, cluster *kube.Client, found Objects, objects []object.Object) error {
	catalog, err := cluster.Catalog(ctx)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	return kube.Each(ctx, objects, func(_ int, o object.Object) error {
		var contents []plan.Content
		var err error
		switch o.Kind() {
		case object.CRD:
			contents, err = instances(ctx, cluster, catalog, o.Key())
		case object.Namespace:
			contents, err = tenants(ctx, cluster, catalog, o.GetName())
		default:
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		entry := found[o.Key()]
		entry.Contents = contents
		entry.UnknownContents = err
		found[o.Key()] = entry
		return nil
	})
}

// instances returns a CRD's instances, in any namespace.
func instances(ctx context.Context, cluster *kube.Client, catalog *kube.Catalog, crd object.Key) ([]plan.Content, error) {
	if api, served := apiOf(catalog, crd); served {
		contents, err := list(ctx, cluster, api, "")
		if !apierrors.IsNotFound(err) {
			return contents, err
		}
	}
	// Discovery may be older than the CRD.
	definition, err := cluster.Get(ctx, crd, "v1")
	if err != nil || definition == nil {
		return nil, err
	}
	defined := object.Object{Unstructured: definition}
	if len(model.APINames([]object.Object{defined})) == 0 {
		return nil, errors.New("none of its versions is served")
	}
	if catalog, err = cluster.Rediscover(ctx); err != nil {
		return nil, err
	}
	versions := catalog.Versions(object.DefinedKind(defined))
	if len(versions) == 0 {
		// It was never established.
		return nil, nil
	}
	return list(ctx, cluster, versions[0], "")
}

// HasNoInstances reports a CRD that the cluster says has none.
func HasNoInstances(ctx context.Context, cluster *kube.Client, crd object.Key) bool {
	catalog, err := cluster.Catalog(ctx)
	if err != nil {
		return false
	}
	api, served := apiOf(catalog, crd)
	if !served {
		return false
	}
	heads, err := cluster.Heads(api, "").List(ctx, metav1.ListOptions{Limit: 1})
	return err == nil && len(heads.Items) == 0 && heads.Continue == ""
}

// apiOf returns the preferred API of a CRD's instances.
func apiOf(catalog *kube.Catalog, crd object.Key) (_ kube.API, served bool) {
	resource := schema.ParseGroupResource(crd.Name)
	api, served := catalog.First(func(api kube.API) bool { return api.GVR().GroupResource() == resource })
	if !served {
		return kube.API{}, false
	}
	return catalog.Nearest(api.GroupKind().WithVersion(""))
}

func list(ctx context.Context, cluster *kube.Client, api kube.API, namespace string) ([]plan.Content, error) {
	heads, err := cluster.Heads(api, namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", api.Resource, err)
	}
	contents := make([]plan.Content, len(heads.Items))
	for i := range heads.Items {
		contents[i] = contentOf(api, &heads.Items[i])
	}
	return contents, nil
}

func contentOf(api kube.API, item metav1.Object) plan.Content {
	return plan.Content{Key: object.Key{GroupKind: api.GroupKind(), Namespace: item.GetNamespace(), Name: item.GetName()}, Object: item}
}

// listable returns the preferred API of each kind whose objects can be listed and deleted.
func listable(catalog *kube.Catalog) []kube.API {
	return slices.DeleteFunc(slices.Collect(catalog.All), func(api kube.API) bool {
		return !api.Listable || catalog.Versions(api.GroupKind())[0] != api
	})
}

// IsIndependent reports an object that is neither being deleted nor the garbage collector's to delete.
func IsIndependent(content plan.Content) bool {
	return content.Object.GetDeletionTimestamp() == nil && len(content.Object.GetOwnerReferences()) == 0
}
