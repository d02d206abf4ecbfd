package apply

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// readyForAdoption makes sure that a StatefulSet's claims outlive it, and that its successor selects its pods.
func readyForAdoption(ctx context.Context, c client, step plan.Step) error {
	// Pods that are labelled for a new selector would be lost to a set that then can't be deleted.
	if err := c.delete(ctx, step.Object, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
		return err
	}
	old := step.Live.Whole()
	if err := retainClaims(ctx, c, object.Object{Unstructured: old}); err != nil {
		return err
	}
	if !changesSelector(old, step.Unstructured) {
		return nil
	}
	pods, err := podsOf(ctx, c, old)
	if err != nil {
		return err
	}
	keys := make([]object.Key, len(pods))
	for i, pod := range pods {
		keys[i] = object.Key{GroupKind: object.Pod, Namespace: pod.Namespace, Name: pod.Name}
	}
	return relabel(ctx, c, step.Object, keys)
}

func changesSelector(old, next *unstructured.Unstructured) bool {
	was := object.PodSelector(old)
	is := object.PodSelector(next)
	return was != nil && is != nil && was.String() != is.String()
}

// relabel gives pods the labels by which a StatefulSet selects its own.
func relabel(ctx context.Context, c client, set object.Object, pods []object.Key) error {
	for _, pod := range pods {
		_, err := c.patch(ctx, pod.Stub(), map[string]any{"metadata": map[string]any{"labels": selectedLabels(set)}})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("labelling pod %s for the new selector: %w", pod.Name, err)
		}
	}
	return nil
}

// selectedLabels takes the labels that a selector names from the pod template, which is sure to match it.
func selectedLabels(set object.Object) map[string]any {
	labels := map[string]any{}
	requirements, _ := object.PodSelector(set.Unstructured).Requirements()
	for _, requirement := range requirements {
		labels[requirement.Key()] = object.Field[any](set.Object, "spec", "template", "metadata", "labels", requirement.Key())
	}
	return labels
}

// retainClaims turns off a retention policy first. Orphaning alone races with the controller, which makes the set the
// owner of its claims again for as long as it sees that policy.
func retainClaims(ctx context.Context, c client, set object.Object) error {
	if !plan.MayHoldData(set) {
		return nil
	}
	retain := map[string]any{"spec": map[string]any{"persistentVolumeClaimRetentionPolicy": map[string]any{"whenDeleted": "Retain"}}}
	if _, err := c.patch(ctx, set, retain); err != nil {
		return err
	}
	return c.wait("keeping the claims", "ready").For(ctx, []ready.Target{{Key: set.Key(), Check: ready.Observed}})
}

// podsOf returns a StatefulSet's pods, whether or not it has adopted them yet.
func podsOf(ctx context.Context, c client, set *unstructured.Unstructured) ([]corev1.Pod, error) {
	list, err := c.cluster.Typed.CoreV1().Pods(set.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: object.PodSelector(set).String()})
	if err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", object.KeyOf(set), err)
	}
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		_, own := plan.OrdinalOf(set, &pod)
		return !own
	}), nil
}

// remount replaces the pods that lack one of their StatefulSet's claims.
func remount(ctx context.Context, c client, sets []plan.Step) error {
	for _, step := range sets {
		turns, err := podTurns(ctx, c, step)
		if err != nil {
			return err
		}
		for _, turn := range turns {
			if err := replacePod(ctx, c, turn); err != nil {
				return fmt.Errorf("%w\nSome pods of %s still lack its new claims. The next update goes on replacing them", err, step.Key())
			}
		}
	}
	return nil
}

func podTurns(ctx context.Context, c client, step plan.Step) ([]plan.PodTurn, error) {
	set, err := c.cluster.Get(ctx, step.Key(), versionOf(step.Object))
	if err != nil || set == nil {
		return nil, err
	}
	pods, err := podsOf(ctx, c, set)
	// Credentials that can't see pods have not begun to replace them either.
	if apierrors.IsForbidden(err) && !plan.AddsClaims(step) {
		return nil, nil
	}
	return plan.PodTurns(set, pods), err
}

// replacePod deletes a pod if it is stale, and waits until there is one that is ready.
func replacePod(ctx context.Context, c client, turn plan.PodTurn) error {
	const stage = "replacing pods"
	if turn.Stale != nil {
		removal := plan.Step{Object: turn.Key.Stub(), Live: plan.Live{Object: turn.Stale}}
		// A conflict says that the pod has been replaced since, as a stuck one is.
		if err := deleteOnce(ctx, c, removal, false); err != nil && !apierrors.IsConflict(err) {
			return err
		}
		if err := awaitGone(ctx, c, stage, []plan.Step{removal}); err != nil {
			return err
		}
	}
	return c.wait(stage, "ready").For(ctx, []ready.Target{{Key: turn.Key, Check: c.waits.ForNeeded(ctx, c.cluster, turn.Key)}})
}
