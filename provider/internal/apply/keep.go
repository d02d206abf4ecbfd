package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// The garbage collector gets this long to remove the instances that belonged to what we have just deleted.
const collectionTime = 5 * time.Second

// keeps decides whether an object of the release stays when it leaves the release, and says why.
func (a *Applier) keeps(ctx context.Context, o object.Object, live *Head) bool {
	var contents []object.Key
	var err error
	switch {
	case object.Kept(o) || object.Kept(live):
		report.Info(ctx, "keeping %s, as its helm.sh/resource-policy asks", o.Key())
		return true
	case o.Kind() == object.CRD && a.CRDs.Delete == Never:
		return true
	case o.Kind() == object.CRD && a.CRDs.Delete != Always:
		contents, err = a.instances(ctx, o)
	case o.Kind() == object.Namespace:
		contents, err = a.tenants(ctx, o.GetName())
	}
	if err != nil {
		report.Warn(ctx, "keeping %s, since what it holds can't be listed: %v", o.Key(), err)
	} else if len(contents) > 0 {
		report.Warn(ctx, "keeping %s, since deleting it would also delete %s", o.Key(), report.Some(contents, 3))
	}
	return err != nil || len(contents) > 0
}

// WouldDelete reports whether pruning a CRD now would delete it. It writes nothing, and says no if it can't tell.
func (a *Applier) WouldDelete(ctx context.Context, crd object.Object) bool {
	live, _ := a.Cluster.Head(ctx, crd.Key(), "v1")
	quiet := report.Muted(ctx)
	return live != nil && a.holds(quiet, crd, live) && !a.keeps(quiet, crd, live)
}

// instances returns some of a CRD's instances, in any namespace.
func (a *Applier) instances(ctx context.Context, crd object.Object) ([]object.Key, error) {
	// The manifest may be older than the CRD, or gone.
	live, err := a.Cluster.Get(ctx, crd.Key(), "v1")
	if err != nil || live == nil {
		return nil, err
	}
	crd.Unstructured = live
	if len(model.APINames([]object.Object{crd})) == 0 {
		return nil, errors.New("none of its versions is served")
	}
	api, err := a.Cluster.API(ctx, object.DefinedKind(crd).WithVersion(""))
	if errors.Is(err, kube.ErrNotServed) {
		// It was never established.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(collectionTime); ; {
		list, err := a.Cluster.Heads(api, "").List(ctx, metav1.ListOptions{Limit: 50})
		if err != nil {
			return nil, err
		}
		if len(list.Items) == 0 || time.Now().After(deadline) || slices.ContainsFunc(list.Items, independent) {
			return keysOf(api, list.Items), nil
		}
		if err := kube.Sleep(ctx, 200*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

func independent(item Head) bool {
	return item.DeletionTimestamp == nil && len(item.OwnerReferences) == 0
}

func keysOf(api kube.API, items []Head) []object.Key {
	keys := make([]object.Key, len(items))
	for i, item := range items {
		keys[i] = object.Key{GroupKind: api.GroupKind(), Namespace: item.Namespace, Name: item.Name}
	}
	return keys
}

// byproducts are kinds that only ever describe other objects.
var byproducts = []schema.GroupKind{
	{Kind: "Event"}, {Group: "events.k8s.io", Kind: "Event"}, {Kind: "Endpoints"}, {Group: "coordination.k8s.io", Kind: "Lease"},
}

// tenants returns the objects in a namespace that someone would miss.
func (a *Applier) tenants(ctx context.Context, namespace string) ([]object.Key, error) {
	catalog, err := a.Cluster.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	apis := slices.DeleteFunc(slices.Clone(catalog.All), func(api kube.API) bool {
		return !api.Namespaced || !api.Listable || slices.Contains(byproducts, api.GroupKind()) || catalog.Versions(api.GroupKind())[0] != api
	})
	found := make([][]object.Key, len(apis))
	err = kube.Each(ctx, apis, func(i int, api kube.API) error {
		list, err := a.Cluster.Heads(api, namespace).List(ctx, metav1.ListOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return fmt.Errorf("listing %s: %w", api.Resource, err)
		}
		found[i] = keysOf(api, slices.DeleteFunc(list.Items, func(item Head) bool {
			return !independent(item) && !a.outlived(ctx, catalog, item) || a.furniture(api, item)
		}))
		return nil
	})
	return slices.SortedFunc(slices.Values(slices.Concat(found...)), object.Compare), err
}

// outlived reports an object with a cluster-scoped owner that is staying. A namespaced owner speaks for itself.
func (a *Applier) outlived(ctx context.Context, catalog *kube.Catalog, item Head) bool {
	return item.DeletionTimestamp == nil && slices.ContainsFunc(item.OwnerReferences, func(reference metav1.OwnerReference) bool {
		kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind)
		if namespaced, known := catalog.Scope(kind.GroupKind()); namespaced || !known || kind.GroupKind() == object.Namespace {
			return false
		}
		owner, err := a.Cluster.Head(ctx, object.Key{GroupKind: kind.GroupKind(), Name: reference.Name}, kind.Version)
		return err != nil || owner != nil && owner.UID == reference.UID && owner.DeletionTimestamp == nil
	})
}

// furniture is what Kubernetes puts in every namespace, and the release's own records and hooks.
func (a *Applier) furniture(api kube.API, item Head) bool {
	record := item.Namespace == a.Release.Namespace && strings.HasPrefix(item.Name, "sh.helm.release.") && item.Labels["name"] == a.Release.Name
	return record || hookOf(a.Release, &item) && !object.Kept(&item) && api.GroupKind() != object.VolumeClaim ||
		api.Kind == "ServiceAccount" && item.Name == "default" || api.Kind == "ConfigMap" && item.Name == "kube-root-ca.crt"
}
