package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// From this many objects of a kind in a namespace, one list of metadata is cheaper than a request for each.
const worthListing = 5

// Objects is what the cluster holds under some names. It lacks those that are absent.
type Objects = map[object.Key]plan.Live

// Heads reads the metadata of objects. It trusts the APIs as last discovered.
func Heads(ctx context.Context, cluster *kube.Client, objects []object.Object) (Objects, error) {
	return readAll(ctx, cluster, objects, func(api kube.API, key object.Key, listed metav1.Object) (metav1.Object, error) {
		if listed != nil {
			return listed, nil
		}
		return cluster.Heads(api, key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	})
}

// Whole is Heads for whole objects. The data of Secrets among them is kept out of ctx's messages.
func Whole(ctx context.Context, cluster *kube.Client, objects []object.Object) (Objects, error) {
	return readAll(ctx, cluster, objects, func(api kube.API, key object.Key, _ metav1.Object) (metav1.Object, error) {
		found, err := cluster.Resource(api, key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		if err == nil {
			log.Secrets(ctx).AddObject(found)
		}
		return found, err
	})
}

// collection is the objects of one API in one namespace.
type collection struct {
	api       kube.API
	namespace string
}

// readAll notes an object as Unread if RBAC hides it, or if its API is not answering.
func readAll(ctx context.Context, cluster *kube.Client, objects []object.Object,
	read func(api kube.API, key object.Key, listed metav1.Object) (metav1.Object, error),
) (Objects, error) {
	found := Objects{}
	catalog, err := cluster.Catalog(ctx)
	if err != nil {
		return found, err
	}
	wanted := map[collection][]object.Key{}
	for _, o := range objects {
		if api, served := catalog.Nearest(o.GroupVersionKind()); served && o.GetName() != "" {
			at := collection{api, o.GetNamespace()}
			wanted[at] = append(wanted[at], o.Key())
		} else if catalog.Down[o.Kind().Group] {
			found[o.Key()] = plan.Live{Unread: fmt.Errorf("the APIService for %s is not available", o.Kind().Group)}
		}
	}

	var mu sync.Mutex
	// Each collection goes on at its own pace, and they share the bound on requests.
	slots := make(chan struct{}, kube.Concurrency)
	return found, kube.Each(ctx, slices.Collect(maps.Keys(wanted)), func(_ int, at collection) error {
		var heads map[string]metav1.Object
		if len(wanted[at]) >= worthListing {
			heads = listHeads(ctx, cluster, at)
		}
		return kube.Each(ctx, wanted[at], func(_ int, key object.Key) error {
			if heads != nil && heads[key.Name] == nil {
				return nil
			}
			slots <- struct{}{}
			live, err := read(at.api, key, heads[key.Name])
			<-slots
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				found[key] = plan.Live{Object: live}
			case apierrors.IsForbidden(err) || kube.WebhookDown(err):
				found[key] = plan.Live{Unread: err}
			case !apierrors.IsNotFound(err):
				return fmt.Errorf("reading %s: %w", key, err)
			}
			return nil
		})
	})
}

// listHeads returns nil if the list fails, or is too long to be worth reading on.
func listHeads(ctx context.Context, cluster *kube.Client, at collection) map[string]metav1.Object {
	list, err := cluster.Heads(at.api, at.namespace).List(ctx, metav1.ListOptions{Limit: 2000})
	if err != nil || list.Continue != "" {
		return nil
	}
	heads := make(map[string]metav1.Object, len(list.Items))
	for i := range list.Items {
		heads[list.Items[i].Name] = &list.Items[i]
	}
	return heads
}
