package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// writeFolder carries out the steps for crds/, and waits until its kinds are served.
func (a *Applier) writeFolder(ctx context.Context, steps []change.Step) error {
	if len(steps) == 0 {
		return nil
	}
	report.Status(ctx, "applying crds/")
	now, err := live.Heads(ctx, a.Cluster, change.Objects(steps))
	if err != nil {
		return err
	}
	awaited := make([]object.Object, len(steps))
	if err := kube.Each(ctx, steps, func(i int, step change.Step) error {
		done, err := a.put(ctx, putting{doing: "applying", step: step, live: now[step.Key()]})
		switch {
		case err != nil:
		case done.step.Action == change.Create || done.step.Action == change.Update:
			awaited[i] = step.Object
		default:
			awaited[i], err = a.unlessServed(ctx, step.Object)
		}
		return err
	}); err != nil {
		return err
	}
	return a.established(ctx, slices.DeleteFunc(awaited, func(o object.Object) bool { return o.Unstructured == nil }))
}

// unlessServed returns the live form of a CRD that we left alone, if its kind is not served yet:
// another release may have only just created it, with versions other than ours.
func (a *Applier) unlessServed(ctx context.Context, crd object.Object) (object.Object, error) {
	catalog, err := a.Cluster.Catalog(ctx)
	if err != nil || crd.Kind() != object.CRD || len(catalog.Versions(object.DefinedKind(crd))) > 0 {
		return object.Object{}, err
	}
	stored, err := a.Cluster.Get(ctx, crd.Key(), "v1")
	return object.Object{Unstructured: stored}, err
}

// established waits until the CRDs among objects are Established and in discovery.
func (a *Applier) established(ctx context.Context, objects []object.Object) error {
	crds := object.OfKind(objects, object.CRD)
	return a.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), func() error {
		return kube.Each(ctx, crds, func(_ int, crd object.Object) error {
			stored, err := a.Cluster.Get(ctx, crd.Key(), "v1")
			if err != nil || stored == nil {
				return err
			}
			if names := object.Condition(stored.Object, "NamesAccepted"); names["status"] == "False" {
				return fmt.Errorf("%s can't be established: %v", crd.Key(), names["message"])
			}
			return nil
		})
	})
}
