package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// byproducts are kinds that only ever describe other objects.
var byproducts = []schema.GroupKind{
	{Kind: "Event"}, {Group: "events.k8s.io", Kind: "Event"}, {Kind: "Endpoints"}, {Group: "coordination.k8s.io", Kind: "Lease"},
}

// tenants returns the data in a namespace, and the objects that don't merely follow from others there.
func tenants(ctx context.Context, cluster *kube.Client, catalog *kube.Catalog, namespace string) (_ []plan.Content, err error) {
	if len(catalog.Down) > 0 {
		// It may have come back since, or have been deleted.
		if catalog, err = cluster.Rediscover(ctx); err != nil {
			return nil, err
		}
	}
	if down := slices.Sorted(maps.Keys(catalog.Down)); len(down) > 0 {
		return nil, fmt.Errorf("the APIService for %s is not available", log.Some(down, 3))
	}
	apis := slices.DeleteFunc(listable(catalog), func(api kube.API) bool { return !api.Namespaced || slices.Contains(byproducts, api.GroupKind()) })
	found, err := kube.Map(ctx, apis, func(api kube.API) ([]plan.Content, error) {
		contents, err := list(ctx, cluster, api, namespace)
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		contents = slices.DeleteFunc(contents, func(content plan.Content) bool {
			follows := !IsIndependent(content) && !hasOwnerOutside(ctx, cluster, catalog, content.Object) || isOfAccount(content)
			return follows && !plan.IsData(content)
		})
		markEverywhere(ctx, cluster, api, contents)
		return contents, err
	})
	return slices.Concat(found...), err
}

// isOfAccount reports a Secret that goes with its ServiceAccount, which it names in place of an owner.
func isOfAccount(content plan.Content) bool {
	return content.GroupKind == object.Secret && content.Object.GetAnnotations()[corev1.ServiceAccountNameKey] != ""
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

// markEverywhere finds what the platform puts into every namespace: an object that only controllers have written, and that
// has a namesake in each other namespace. What can't be shown to be so stays someone's.
func markEverywhere(ctx context.Context, cluster *kube.Client, api kube.API, contents []plan.Content) {
	mayBe := func(content plan.Content) bool {
		return !plan.IsData(content) && managed.OnlyByControllers(content.Object)
	}
	if !slices.ContainsFunc(contents, mayBe) {
		return
	}
	// One list rules out nearly all of them.
	inDefault, _ := list(ctx, cluster, api, metav1.NamespaceDefault)
	for i, content := range contents {
		if mayBe(content) && slices.ContainsFunc(inDefault, func(other plan.Content) bool { return other.Name == content.Name }) {
			contents[i].Everywhere = isEverywhere(ctx, cluster, api, content.Name)
		}
	}
}

func isEverywhere(ctx context.Context, cluster *kube.Client, api kube.API, name string) bool {
	namespaces, err := cluster.Typed.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	if err != nil {
		return false
	}
	namesakes, err := cluster.Heads(api, "").List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()})
	if err != nil {
		return false
	}
	has := map[string]bool{}
	for _, namesake := range namesakes.Items {
		has[namesake.Namespace] = true
	}
	return !slices.ContainsFunc(namespaces.Items, func(namespace corev1.Namespace) bool {
		// Kubernetes reserves that prefix for its own namespaces, which platforms tend to leave alone.
		return !has[namespace.Name] && namespace.DeletionTimestamp == nil && !strings.HasPrefix(namespace.Name, "kube-")
	})
}
