package live

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// claimUsers returns the finished pods that mount one of the claims, or their Jobs where those have finished too.
func claimUsers(ctx context.Context, cluster *kube.Client, claims []object.Object) ([]object.Object, error) {
	pods, err := podsBeside(ctx, cluster, claims, "status.phase!=Running,status.phase!=Pending")
	var users []object.Object
	for _, pod := range pods {
		isFinished := object.HasEnded(pod.Object) && pod.GetDeletionTimestamp() == nil
		if isFinished && object.NeedsAny(pod, object.Keys(claims)) {
			users = append(users, finishedJobOr(ctx, cluster, pod))
		}
	}
	return object.Unique(users), err
}

func finishedJobOr(ctx context.Context, cluster *kube.Client, pod object.Object) object.Object {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == object.Job.Kind {
		job, _ := cluster.Get(ctx, object.Key{GroupKind: object.Job, Namespace: pod.GetNamespace(), Name: owner.Name}, "v1")
		if job != nil && object.HasEnded(job.Object) {
			return object.Object{Unstructured: job, Source: "the cluster"}
		}
	}
	return pod
}

// addAutoscalers notes the autoscalers beside objects that would otherwise lose their count of replicas.
func addAutoscalers(ctx context.Context, cluster *kube.Client, request plan.Request, objects []object.Object) (plan.Request, error) {
	kind := schema.GroupVersionKind{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"}
	for _, namespace := range namespacesOf(objects) {
		found, err := listWhole(ctx, cluster, kind, namespace, metav1.ListOptions{})
		if apierrors.IsForbidden(err) {
			request.UnknownAutoscalers = append(request.UnknownAutoscalers, namespace)
		} else if err != nil {
			return request, err
		}
		request.Autoscalers = append(request.Autoscalers, found...)
	}
	return request, nil
}

// podsBeside returns the pods in the namespaces of some objects, as far as the credentials may list them.
func podsBeside(ctx context.Context, cluster *kube.Client, objects []object.Object, fields string) ([]object.Object, error) {
	var pods []object.Object
	for _, namespace := range namespacesOf(objects) {
		found, err := listWhole(ctx, cluster, object.Pod.WithVersion("v1"), namespace, metav1.ListOptions{FieldSelector: fields})
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		pods = append(pods, found...)
	}
	return pods, nil
}

func namespacesOf(objects []object.Object) []string {
	var namespaces []string
	for _, o := range objects {
		if !slices.Contains(namespaces, o.GetNamespace()) {
			namespaces = append(namespaces, o.GetNamespace())
		}
	}
	return namespaces
}

func listWhole(ctx context.Context, cluster *kube.Client, kind schema.GroupVersionKind, namespace string, options metav1.ListOptions) ([]object.Object, error) {
	api, err := cluster.API(ctx, kind)
	if err != nil {
		return nil, err
	}
	list, err := cluster.Resource(api, namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	objects := make([]object.Object, len(list.Items))
	for i := range list.Items {
		objects[i] = object.Object{Unstructured: &list.Items[i], Source: "the cluster"}
	}
	return objects, nil
}
