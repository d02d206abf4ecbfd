package apply

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// merge writes a step over its live object. A webhook may know of a conflict between the chart's fields and someone
// else's that the plan could not, so after a refusal the merge is made again with the API server as its judge.
func (p putter) merge(ctx context.Context, step plan.Step, exact bool) (*unstructured.Unstructured, error) {
	live := step.Live.Whole()
	if step.IsNeedless() {
		return live, nil
	}
	merged := step.Merged()
	stored, err := p.update(ctx, live, merged.Object, exact)
	if isRejection(err) && !p.schemaMayLag(step.Key(), err) {
		judged := step.Settled(plan.JudgeByDryRuns(func(next object.Object) error { return p.dryRun(ctx, live, next) }), merged)
		if !tree.Equal(judged.Object.Object, merged.Object.Object) {
			// A webhook that has changed its mind in the meantime costs nobody a field.
			if p.dryRun(ctx, live, merged.Object) != nil {
				merged = judged
			}
			stored, err = p.update(ctx, live, merged.Object, exact)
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
