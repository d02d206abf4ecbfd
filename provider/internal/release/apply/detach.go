package apply

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// detach takes owner references off objects that are to stay.
func (a *Applier) detach(ctx context.Context, detachments []plan.Detachment) error {
	return kube.Each(ctx, detachments, func(_ int, d plan.Detachment) error {
		if err := a.retry(ctx, d.Key(), func(bool) error { return a.detachOnce(ctx, d) }); err != nil && !apierrors.IsNotFound(err) {
			// Not wrapped: a caller would take a conflict for one on its own object.
			return errors.New("removing an owner reference from " + d.Key().String() + ", so that it outlives that owner: " + err.Error())
		}
		return nil
	})
}

func (a *Applier) detachOnce(ctx context.Context, d plan.Detachment) error {
	now, err := a.read(ctx, d.Object, false)
	if err != nil || now.Object == nil {
		return err
	}
	remaining := d.Remaining(now.Object.GetOwnerReferences())
	if len(remaining) == len(now.Object.GetOwnerReferences()) {
		return nil
	}
	api, err := a.Cluster.API(ctx, d.GroupVersionKind())
	if err != nil {
		return err
	}
	metadata := map[string]any{"resourceVersion": now.Object.GetResourceVersion(), "ownerReferences": remaining}
	if _, err = mergePatch(ctx, a.Writer.Resource(api, d.GetNamespace()), d.GetName(), map[string]any{"metadata": metadata}); err == nil {
		log.Info(ctx, "%s", d)
	}
	return err
}

// mend follows steps that have deleted owners. A controller may have owned a detached object again just before that,
// so the object is detached once more, or made again if the garbage collector was quicker.
func (a *Applier) mend(ctx context.Context, c plan.Change, done []plan.Step) (remade []plan.Step, err error) {
	detachments, detached := plan.Detachments(done), map[object.Key]bool{}
	if err := a.detach(ctx, detachments); err != nil || len(detachments) == 0 {
		return nil, err
	}
	for _, d := range detachments {
		detached[d.Key()] = true
	}
	writes := plan.Where(c.Writes, func(step plan.Step) bool { return detached[step.Key()] })
	now, err := live.Heads(ctx, a.Cluster, plan.Objects(writes))
	if err != nil {
		return nil, err
	}
	remade = plan.Where(writes, func(step plan.Step) bool { return step.Replan(now[step.Key()]).Action == plan.Create })
	return remade, a.writeManifest(ctx, c, remade)
}
