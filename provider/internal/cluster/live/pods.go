package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// OwnedPod is a pod that has owners.
type OwnedPod struct {
	plan.Content
	// Ancestors holds the UIDs of its owners, and of theirs.
	Ancestors []types.UID
	// Doomed says that the garbage collector deletes it, since no owner stays.
	Doomed bool
}

// PodsOf returns the pods that descend from some owners. complete is false if there may be more, which can't be read.
func PodsOf(ctx context.Context, cluster *kube.Client, owners plan.PodOwners) (pods []OwnedPod, complete bool, err error) {
	namespaces := slices.Compact(slices.Sorted(maps.Values(owners)))
	complete = true
	for _, namespace := range namespaces {
		family := podFamily{cluster: cluster, namespace: namespace, lists: map[schema.GroupKind]ownerList{}}
		found, err := family.pods(ctx)
		if err != nil {
			return nil, false, err
		}
		// An owner counts only in the search of its own namespace, so that no pod is found twice.
		isSought := func(uid types.UID) bool {
			at, sought := owners[uid]
			return sought && at == namespace
		}
		pods = append(pods, slices.DeleteFunc(found, func(pod OwnedPod) bool { return !slices.ContainsFunc(pod.Ancestors, isSought) })...)
		complete = complete && !family.hasGaps
	}
	return pods, complete, nil
}

// podFamily follows the pods of a namespace up to their owners. It takes one list for each kind, however many pods there are.
type podFamily struct {
	cluster   *kube.Client
	namespace string
	lists     map[schema.GroupKind]ownerList
	// hasGaps says that something could not be read.
	hasGaps bool
}

// ownerList holds the objects of a kind. Unless it is whole, it has those that were read one by one, with nil for one that is gone.
type ownerList struct {
	byUID map[types.UID]metav1.Object
	whole bool
}

func (f *podFamily) pods(ctx context.Context) (pods []OwnedPod, err error) {
	found, err := f.list(ctx, object.Pod.WithVersion("v1"))
	if apierrors.IsForbidden(err) {
		f.hasGaps = true
		return nil, nil
	}
	for _, content := range found {
		pod := OwnedPod{Content: content}
		pod.Doomed = f.climb(ctx, content.Object, &pod.Ancestors)
		pods = append(pods, pod)
	}
	return pods, cmp.Or(err, context.Cause(ctx))
}

// climb adds an object's owners to ancestors, and theirs. It reports whether the object has owners, and none that stays.
func (f *podFamily) climb(ctx context.Context, from metav1.Object, ancestors *[]types.UID) (doomed bool) {
	doomed = len(from.GetOwnerReferences()) > 0
	for _, reference := range from.GetOwnerReferences() {
		if slices.Contains(*ancestors, reference.UID) {
			continue
		}
		*ancestors = append(*ancestors, reference.UID)
		switch owner, err := f.owner(ctx, reference, from.GetNamespace()); {
		case err != nil:
			f.hasGaps = true
			doomed = false
		case owner != nil:
			goes := f.climb(ctx, owner, ancestors) || plan.AwaitsDependents(owner)
			doomed = doomed && goes && !slices.Contains(owner.GetFinalizers(), metav1.FinalizerOrphanDependents)
		}
	}
	return doomed
}

// owner returns nil for one that is gone.
func (f *podFamily) owner(ctx context.Context, reference metav1.OwnerReference, namespace string) (metav1.Object, error) {
	kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind)
	known := f.ofKind(ctx, kind)
	if owner, read := known.byUID[reference.UID]; read || known.whole {
		return owner, nil
	}
	head, err := f.cluster.Head(ctx, object.Key{GroupKind: kind.GroupKind(), Namespace: namespace, Name: reference.Name}, kind.Version)
	if err != nil {
		return nil, err
	}
	known.byUID[reference.UID] = nil
	if head != nil && head.UID == reference.UID {
		known.byUID[reference.UID] = head
	}
	return known.byUID[reference.UID], nil
}

func (f *podFamily) ofKind(ctx context.Context, kind schema.GroupVersionKind) ownerList {
	known, asked := f.lists[kind.GroupKind()]
	if asked {
		return known
	}
	contents, err := f.list(ctx, kind)
	known = ownerList{byUID: map[types.UID]metav1.Object{}, whole: err == nil || errors.Is(err, kube.ErrNotServed)}
	for _, content := range contents {
		known.byUID[content.Object.GetUID()] = content.Object
	}
	f.lists[kind.GroupKind()] = known
	return known
}

// list reads a page at a time, since a cluster may have very many pods.
func (f *podFamily) list(ctx context.Context, kind schema.GroupVersionKind) (contents []plan.Content, err error) {
	api, err := f.cluster.API(ctx, kind)
	if err != nil {
		return nil, err
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return f.cluster.Heads(api, f.namespace).List(ctx, options)
	})
	err = pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		head := item.(metav1.Object)
		head.SetManagedFields(nil)
		contents = append(contents, contentOf(api, head))
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", api.Resource, err)
	}
	return contents, nil
}

// HasTerminatingPod reports a namespace that is seen to have a pod which was deleted.
func HasTerminatingPod(ctx context.Context, cluster *kube.Client, namespace string) bool {
	family := podFamily{cluster: cluster, namespace: namespace}
	pods, err := family.list(ctx, object.Pod.WithVersion("v1"))
	return err == nil && slices.ContainsFunc(pods, func(pod plan.Content) bool { return pod.Object.GetDeletionTimestamp() != nil })
}

// Selected returns the pods that a workload's selector matches. There are none if it has no selector.
func Selected(ctx context.Context, cluster *kube.Client, workload object.Object) ([]object.Object, error) {
	selector := object.PodSelector(workload.Unstructured)
	if selector == nil {
		return nil, nil
	}
	return listWhole(ctx, cluster, object.Pod.WithVersion("v1"), workload.GetNamespace(), metav1.ListOptions{LabelSelector: selector.String()})
}
