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

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// AddContents notes in found what each CRD and each Namespace among objects holds.
func AddContents(ctx context.Context, cluster *kube.Client, found Objects, objects []object.Object) error {
	catalog, err := cluster.Catalog(ctx)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	return kube.Each(ctx, objects, func(_ int, o object.Object) error {
		var contents []change.Content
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
		entry.Unlisted = err
		found[o.Key()] = entry
		return nil
	})
}

// instances returns a CRD's instances, in any namespace.
func instances(ctx context.Context, cluster *kube.Client, catalog *kube.Catalog, crd object.Key) ([]change.Content, error) {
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
	i := slices.IndexFunc(catalog.All, func(api kube.API) bool { return api.Resource+"."+api.Group == crd.Name })
	if i < 0 {
		return kube.API{}, false
	}
	return catalog.Versions(catalog.All[i].GroupKind())[0], true
}

func list(ctx context.Context, cluster *kube.Client, api kube.API, namespace string) ([]change.Content, error) {
	heads, err := cluster.Heads(api, namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", api.Resource, err)
	}
	contents := make([]change.Content, len(heads.Items))
	for i := range heads.Items {
		item := &heads.Items[i]
		contents[i] = change.Content{Key: object.Key{GroupKind: api.GroupKind(), Namespace: item.Namespace, Name: item.Name}, Object: item}
	}
	return contents, nil
}

// IsIndependent reports an object that is neither being deleted nor the garbage collector's to delete.
func IsIndependent(content change.Content) bool {
	return content.Object.GetDeletionTimestamp() == nil && len(content.Object.GetOwnerReferences()) == 0
}

// byproducts are kinds that only ever describe other objects.
var byproducts = []schema.GroupKind{
	{Kind: "Event"}, {Group: "events.k8s.io", Kind: "Event"}, {Kind: "Endpoints"}, {Group: "coordination.k8s.io", Kind: "Lease"},
}

// tenants returns the objects in a namespace that don't merely follow from others there.
func tenants(ctx context.Context, cluster *kube.Client, catalog *kube.Catalog, namespace string) ([]change.Content, error) {
	apis := slices.DeleteFunc(slices.Clone(catalog.All), func(api kube.API) bool {
		return !api.Namespaced || !api.Listable || slices.Contains(byproducts, api.GroupKind()) || catalog.Versions(api.GroupKind())[0] != api
	})
	found := make([][]change.Content, len(apis))
	err := kube.Each(ctx, apis, func(i int, api kube.API) error {
		contents, err := list(ctx, cluster, api, namespace)
		if apierrors.IsNotFound(err) {
			return nil
		}
		found[i] = slices.DeleteFunc(contents, func(content change.Content) bool {
			return !IsIndependent(content) && !hasOwnerOutside(ctx, cluster, catalog, content.Object)
		})
		return err
	})
	return slices.Concat(found...), err
}

// hasOwnerOutside reports an object with a cluster-scoped owner that is staying. A namespaced owner speaks for itself.
func hasOwnerOutside(ctx context.Context, cluster *kube.Client, catalog *kube.Catalog, item metav1.Object) bool {
	return item.GetDeletionTimestamp() == nil && slices.ContainsFunc(item.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind)
		if namespaced, known := catalog.Scope(kind.GroupKind()); namespaced || !known || kind.GroupKind() == object.Namespace {
			return false
		}
		owner, err := cluster.Head(ctx, object.Key{GroupKind: kind.GroupKind(), Name: reference.Name}, kind.Version)
		return err != nil || owner != nil && owner.UID == reference.UID && owner.DeletionTimestamp == nil
	})
}
