package apply

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// An API server holds a request to create an instance for this long, if it comes within as long of its CRD's being established.
const createDelay = 2 * time.Second

// writeFolder carries out the steps for crds/, and waits until its kinds are served.
// The server establishes CRDs one by one, so those that are needed go first, and their delay passes beside the rest.
func writeFolder(ctx context.Context, p putter, w waiter, c plan.Change) error {
	if len(c.Folder) == 0 {
		return nil
	}
	log.Status(ctx, "applying crds/")
	now, err := live.Heads(ctx, p.cluster, plan.Objects(c.Folder))
	if err != nil {
		return err
	}
	needed, rest := c.FolderByNeed()
	first, err := writeDefinitions(ctx, p, needed, now)
	if err != nil {
		return err
	}
	others, err := writeDefinitions(ctx, p, rest, now)
	if err != nil {
		return err
	}
	if err := w.awaitEstablished(ctx, first); err != nil {
		return err
	}
	w.crds.delayed = first
	w.crds.delayEnds = time.Now().Add(createDelay)
	return w.awaitEstablished(ctx, others)
}

// writeDefinitions returns the objects that are to be waited for.
func writeDefinitions(ctx context.Context, p putter, steps []plan.Step, now live.Objects) ([]object.Object, error) {
	awaited, err := kube.Map(ctx, steps, func(step plan.Step) (object.Object, error) { return writeFolderObject(ctx, p, step, now[step.Key()]) })
	return slices.DeleteFunc(awaited, func(o object.Object) bool { return o.Unstructured == nil }), err
}

// writeFolderObject returns the form of the object that is to be waited for, if there is any need.
func writeFolderObject(ctx context.Context, p putter, step plan.Step, now plan.Live) (awaited object.Object, err error) {
	done, err := p.put(ctx, putting{doing: "applying", step: step, live: now})
	switch {
	case apierrors.IsForbidden(err) && isServed(ctx, p.cluster, step.Object):
		// Helm never changes what crds/ has installed, so a role that is enough for it may not either.
		log.Warn(ctx, "leaving %s as it is, which may be older than the chart's copy: %v", step.Key(), err)
		return awaited, nil
	case err != nil:
		return awaited, err
	case done.step.Action == plan.Create || done.step.Action == plan.Update:
		return step.Object, nil
	case step.Kind() != object.CRD || isServed(ctx, p.cluster, step.Object):
		return awaited, nil
	}
	// Another release may have only just created it, with versions other than ours.
	awaited.Unstructured, err = p.cluster.Get(ctx, step.Key(), "v1")
	return awaited, err
}

func isServed(ctx context.Context, cluster *kube.Client, crd object.Object) bool {
	catalog, err := cluster.Catalog(ctx)
	return err == nil && len(catalog.Versions(object.DefinedKind(crd))) > 0
}
