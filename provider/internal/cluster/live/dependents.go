package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Search says which kinds of data to look for among an object's dependents.
type Search int

// The searches. The first takes one list for each namespace, and the second another for each custom kind.
const (
	Storage Search = iota
	AllData
)

// owned is data that has owners.
type owned struct {
	plan.Content
	// ancestors holds its owners, and theirs. One that is gone or can't be read is nil.
	ancestors map[types.UID]metav1.Object
}

// AddDependents notes in found the data that the garbage collector would take along with each of the objects.
// An object doesn't name its dependents, so the search starts from the data and follows its owners.
// It returns the releases that own volume claims beside the objects.
func AddDependents(ctx context.Context, cluster *kube.Client, found Objects, objects []object.Object, search Search) (claimants []object.Release) {
	namespaces := namespacesOf(objects)
	data, failures := make([][]owned, len(namespaces)), make([]error, len(namespaces))
	interrupted := kube.Each(ctx, namespaces, func(i int, namespace string) error {
		data[i], failures[i] = ownedData(ctx, cluster, namespace, search)
		return nil
	})
	for _, o := range objects {
		entry, i := found[o.Key()], slices.Index(namespaces, o.GetNamespace())
		if entry.Object == nil {
			continue
		}
		going := map[types.UID]bool{entry.Object.GetUID(): true}
		for _, content := range entry.Contents {
			going[content.Object.GetUID()] = true
		}
		entry.Dependents, entry.UnknownDependents = dependentsOf(going, data[i]), cmp.Or(interrupted, failures[i])
		found[o.Key()] = entry
	}
	return claimantsOf(slices.Concat(data...))
}

// dependentsOf counts data that has other owners too, since another release may be deleting those at the same moment.
func dependentsOf(going map[types.UID]bool, data []owned) (dependents []plan.Content) {
	for _, item := range data {
		for uid := range item.ancestors {
			if going[uid] {
				dependents = append(dependents, item.Content)
				break
			}
		}
	}
	return dependents
}

func claimantsOf(data []owned) (releases []object.Release) {
	for _, item := range data {
		for _, ancestor := range item.ancestors {
			if ancestor != nil && item.GroupKind == object.VolumeClaim {
				release, _ := object.OwnerOf(ancestor)
				releases = append(releases, release)
			}
		}
	}
	return releases
}

// ownedData returns what there is in a namespace, or with none in the whole cluster, and why there may be more.
func ownedData(ctx context.Context, cluster *kube.Client, namespace string, search Search) ([]owned, error) {
	catalog, err := cluster.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	apis := slices.DeleteFunc(listable(catalog), func(api kube.API) bool {
		isStorage := api.GroupKind() == object.VolumeClaim || api.GroupKind() == object.Volume
		wanted := isStorage || search == AllData && !object.BuiltIn(api.Group)
		// A namespaced object can own only what is in its namespace.
		return !wanted || namespace != "" && !api.Namespaced
	})
	found, failures := make([][]owned, len(apis)), make([]error, len(apis))
	tree := &ownerTree{cluster: cluster}
	interrupted := kube.Each(ctx, apis, func(i int, api kube.API) error {
		contents, err := listOwnedData(ctx, cluster, api, namespace)
		// Few credentials may list every custom kind.
		if isHidden := apierrors.IsForbidden(err) && !object.BuiltIn(api.Group); !isHidden && !apierrors.IsNotFound(err) {
			failures[i] = err
		}
		found[i] = make([]owned, len(contents))
		unread := kube.Each(ctx, contents, func(j int, content plan.Content) error {
			found[i][j] = owned{Content: content, ancestors: map[types.UID]metav1.Object{}}
			return tree.climb(ctx, content.Object, found[i][j].ancestors)
		})
		failures[i] = gravest(failures[i], unread)
		return nil
	})
	return slices.Concat(found...), gravest(append(failures, interrupted)...)
}

// gravest returns a failure, and one for want of rights only if there is no other.
func gravest(failures ...error) error {
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil && !apierrors.IsForbidden(err) }); i >= 0 {
		return failures[i]
	}
	return cmp.Or(failures...)
}

// listOwnedData reads a page at a time, since a kind may have very many objects, and few of them count.
func listOwnedData(ctx context.Context, cluster *kube.Client, api kube.API, namespace string) (contents []plan.Content, err error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return cluster.Heads(api, namespace).List(ctx, options)
	})
	err = pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if content := contentOf(api, item.(metav1.Object)); len(content.Object.GetOwnerReferences()) > 0 && plan.IsData(content) {
			contents = append(contents, content)
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("listing %s: %w", api.Resource, err)
	}
	return contents, err
}

// ownerTree reads each owner once.
type ownerTree struct {
	cluster *kube.Client
	reads   memo.Map[types.UID, *metav1.PartialObjectMetadata]
}

// climb adds an object's owners to ancestors, and theirs.
func (t *ownerTree) climb(ctx context.Context, from metav1.Object, ancestors map[types.UID]metav1.Object) (failure error) {
	for _, reference := range from.GetOwnerReferences() {
		if _, seen := ancestors[reference.UID]; seen {
			continue
		}
		owner, err := t.reads.Try(reference.UID, func() (*metav1.PartialObjectMetadata, error) {
			kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind)
			return t.cluster.Head(ctx, object.Key{GroupKind: kind.GroupKind(), Namespace: from.GetNamespace(), Name: reference.Name}, kind.Version)
		})
		ancestors[reference.UID] = nil
		if owner != nil && owner.UID == reference.UID {
			ancestors[reference.UID] = owner
			err = t.climb(ctx, owner, ancestors)
		}
		failure = gravest(failure, err)
	}
	return failure
}
