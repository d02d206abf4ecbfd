package apply

import (
	"context"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// For about this long after a chart has changed its StorageClass or its quota, an API server may still go by the old one.
const admissionLag = 3 * time.Second

// growClaims asks for larger volumes, and doesn't wait for them: some drivers finish only when a pod next starts.
func growClaims(ctx context.Context, c client, set plan.Step) error {
	for _, risk := range set.Growth.Risks {
		log.Warn(ctx, "%s %s", log.Some(risk.Claims, 5), risk.Text)
	}
	return kube.Each(ctx, set.Growth.Steps, func(_ int, step plan.Step) error {
		err := growClaim(ctx, c, step)
		if apierrors.IsForbidden(err) && kube.Sleep(ctx, admissionLag) == nil {
			err = growClaim(ctx, c, step)
		}
		if isRejection(err) {
			// The set is sound with a smaller claim, and to fail would block every update until the cluster relents.
			log.Warn(ctx, "%s did not grow, and each later update tries again: %v", step.Key(), err)
			return nil
		}
		if err != nil {
			return fmt.Errorf("growing %s of %s: %w", step.Key(), set.Key(), err)
		}
		return nil
	})
}

func growClaim(ctx context.Context, c client, planned plan.Step) error {
	now := planned.Live
	return c.retry(ctx, planned.Key(), func(again bool) (err error) {
		if again {
			if now, err = c.read(ctx, planned.Object, true); err != nil {
				return err
			}
		}
		step := planned.Replan(now)
		if step.Action != plan.Update {
			return nil
		}
		// Kubernetes lets a request be lowered again, so the patch must not land on a claim that someone has made larger since.
		patch := maps.Clone(step.Object.Object)
		patch["metadata"] = map[string]any{"resourceVersion": now.Object.GetResourceVersion()}
		if _, err = c.patch(ctx, step.Object, patch); apierrors.IsNotFound(err) {
			return nil
		}
		if err == nil {
			log.Info(ctx, "growing %s to %s", step.Key(), object.Field[string](patch, plan.SizePath...))
		}
		return err
	})
}
