package apply

import (
	"context"
	"encoding/json"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// update writes a step over its live object. A webhook may know of a conflict between the chart's fields and someone
// else's that the plan could not, so after a refusal the merge is made again with the API server as its judge.
func (a *Applier) update(ctx context.Context, step plan.Step, exact bool) (*unstructured.Unstructured, error) {
	live, merged := step.Live.Whole(), step.Merged()
	stored, err := a.patch(ctx, live, merged.Object, exact)
	if isRejection(err) && !a.schemaMayLag(step.Key(), err) {
		judged := step.JudgedByServer(func(next object.Object) error { return a.dryRun(ctx, live, next) }, merged)
		if !tree.Equal(judged.Object.Object, merged.Object.Object) {
			// A webhook that has changed its mind in the meantime costs nobody a field.
			if a.dryRun(ctx, live, merged.Object) != nil {
				merged = judged
			}
			stored, err = a.patch(ctx, live, merged.Object, exact)
		}
	}
	if err == nil && len(merged.Overruled) > 0 {
		log.Warn(ctx, "%s: what the cluster had at %s can't stand beside the chart's fields, and has given way", step.Key(), log.Some(merged.Overruled, 10))
	}
	return stored, err
}

// isRejection reports that the server, a policy or a webhook objects to an object's contents.
func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err)
}

// dryRun returns the server's reason not to make a live object into the next. If it gives no verdict, that is a reason too.
func (a *Applier) dryRun(ctx context.Context, live *unstructured.Unstructured, next object.Object) error {
	patch, unwritable := json.Marshal(merge.Patch(live.Object, next.Object))
	resource, err := a.resource(ctx, next)
	if err = errors.Join(unwritable, err); err == nil {
		options := metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: object.FieldManager}
		_, err = resource.Patch(ctx, next.GetName(), types.MergePatchType, patch, options)
	}
	return err
}
