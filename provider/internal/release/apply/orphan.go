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
func (a *Applier) readyForAdoption(ctx context.Context, step plan.Step) error {
	// Pods that are labelled for a new selector would be lost to a set that then can't be deleted.
	if err := a.wouldDelete(ctx, step); err != nil {
		return err
	}
	if err := a.retainClaims(ctx, step); err != nil {
		return err
	}
	old := step.Live.Whole()
	was, is := object.PodSelector(old), object.PodSelector(step.Unstructured)
	if was == nil || is == nil || was.String() == is.String() {
		return nil
	}
	pods, err := a.podsOf(ctx, old)
	if err != nil {
		return err
	}
	keys := make([]object.Key, len(pods))
	for i, pod := range pods {
		keys[i] = object.Key{GroupKind: object.Pod, Namespace: pod.Namespace, Name: pod.Name}
	}
	return a.relabel(ctx, step.Object, keys)
}

// relabel gives pods the labels by which a StatefulSet selects its own.
func (a *Applier) relabel(ctx context.Context, set object.Object, pods []object.Key) error {
	if len(pods) == 0 {
		return nil
	}
	// The pod template is sure to match the selector.
	wanted := map[string]any{}
	requirements, _ := object.PodSelector(set.Unstructured).Requirements()
	for _, requirement := range requirements {
		wanted[requirement.Key()] = object.Field[any](set.Object, "spec", "template", "metadata", "labels", requirement.Key())
	}
	for _, pod := range pods {
		resource, err := a.resource(ctx, pod.Stub())
		if err == nil {
			_, err = mergePatch(ctx, resource, pod.Name, map[string]any{"metadata": map[string]any{"labels": wanted}})
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("labelling pod %s for the new selector: %w", pod.Name, err)
		}
	}
	return nil
}

// retainClaims turns off a retention policy first. Orphaning alone races with the controller, which makes the set the
// owner of its claims again for as long as it sees that policy.
func (a *Applier) retainClaims(ctx context.Context, step plan.Step) error {
	old := object.Object{Unstructured: step.Live.Whole()}
	if !plan.MayHoldData(old) {
		return nil
	}
	resource, err := a.resource(ctx, old)
	if err != nil {
		return err
	}
	retain := map[string]any{"spec": map[string]any{"persistentVolumeClaimRetentionPolicy": map[string]any{"whenDeleted": "Retain"}}}
	if _, err := mergePatch(ctx, resource, old.GetName(), retain); err != nil {
		return err
	}
	return a.wait("keeping the claims", "ready").For(ctx, []ready.Target{{Key: step.Key(), Check: ready.Observed}})
}

// podsOf returns a StatefulSet's pods, whether or not it has adopted them yet.
func (a *Applier) podsOf(ctx context.Context, set *unstructured.Unstructured) ([]corev1.Pod, error) {
	list, err := a.Cluster.Typed.CoreV1().Pods(set.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: object.PodSelector(set).String()})
	if err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", object.KeyOf(set), err)
	}
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		_, own := plan.OrdinalOf(set, &pod)
		return !own
	}), nil
}

// remount replaces the pods that lack one of a StatefulSet's claims.
func (a *Applier) remount(ctx context.Context, step plan.Step) error {
	set, err := a.Cluster.Get(ctx, step.Key(), versionOf(step))
	if err != nil || set == nil {
		return err
	}
	pods, err := a.podsOf(ctx, set)
	if err != nil {
		// Credentials that can't see pods have not begun to replace them either.
		if apierrors.IsForbidden(err) && !step.AddsClaims() {
			return nil
		}
		return err
	}
	for _, turn := range plan.PodTurns(set, pods) {
		if err := a.takeTurn(ctx, turn); err != nil {
			return fmt.Errorf("%w\nSome pods of %s still lack its new claims. The next update goes on replacing them", err, step.Key())
		}
	}
	return nil
}

func (a *Applier) takeTurn(ctx context.Context, turn plan.PodTurn) error {
	const stage = "replacing pods"
	if turn.Stale != nil {
		removal := plan.Step{Object: turn.Key.Stub(), Live: plan.Live{Object: turn.Stale}}
		if err := a.deleteOnce(ctx, removal, false); err != nil {
			return err
		}
		if err := a.gone(ctx, stage, []plan.Step{removal}); err != nil {
			return err
		}
	}
	return a.wait(stage, "ready").For(ctx, []ready.Target{{Key: turn.Key, Check: a.Waits.ForNeeded(ctx, a.Cluster, turn.Key)}})
}
