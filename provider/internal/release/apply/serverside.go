package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// markApplied leaves the objects of steps as the Helm 4 CLI's server-side apply expects them: without this, it would meet a
// conflict on each field that it changes, and keep each that it drops. The release is sound either way, so a failure only warns.
func markApplied(ctx context.Context, c client, steps []plan.Step) {
	objects := plan.Objects(plan.Where(steps, func(step plan.Step) bool { return step.Action != plan.Keep }))
	failures := make([]error, len(objects))
	heads, err := live.Heads(ctx, c.cluster, objects)
	if err == nil {
		err = kube.Each(ctx, objects, func(i int, o object.Object) error {
			if err := markOne(ctx, c, o, heads[o.Key()]); err != nil && !apierrors.IsNotFound(err) {
				failures[i] = fmt.Errorf("%s: %w", o.Key(), err)
			}
			return nil
		})
	}
	failures = slices.DeleteFunc(append(failures, err), func(err error) bool { return err == nil })
	if len(failures) > 0 && ctx.Err() == nil {
		log.Warn(ctx, "the Helm 4 CLI may need --force-conflicts on this release, since some managedFields could not be updated: %v",
			errors.Join(failures[:min(len(failures), 3)]...))
	}
}

func markOne(ctx context.Context, c client, o object.Object, now plan.Live) error {
	return c.retry(ctx, o.Key(), func(again bool) (err error) {
		if again {
			if now, err = c.read(ctx, o, false); err != nil {
				return err
			}
		}
		head, exists := now.Object.(runtime.Object)
		if !exists {
			return now.Unread
		}
		patch, err := managed.AsApplied(head)
		if err != nil || patch == nil {
			return err
		}
		return c.patchHead(ctx, o, types.JSONPatchType, patch)
	})
}
