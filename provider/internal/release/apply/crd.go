package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// An API server holds a request to create an instance for this long, if it comes within as long of its CRD's being established.
const probation = 2 * time.Second

// writeFolder carries out the steps for crds/, and waits until its kinds are served.
// The server establishes CRDs one by one, so those that are needed go first and spend their probation beside the rest.
func (a *Applier) writeFolder(ctx context.Context, c plan.Change) error {
	if len(c.Folder) == 0 {
		return nil
	}
	log.Status(ctx, "applying crds/")
	now, err := live.Heads(ctx, a.Cluster, plan.Objects(c.Folder))
	if err != nil {
		return err
	}
	needed, rest := c.FolderByNeed()
	if err := a.writeDefinitions(ctx, needed, now); err != nil {
		return err
	}
	a.probationEnds = time.Now().Add(probation)
	for _, step := range needed {
		a.onProbation = append(a.onProbation, object.DefinedKind(step.Object))
	}
	return a.writeDefinitions(ctx, rest, now)
}

func (a *Applier) writeDefinitions(ctx context.Context, steps []plan.Step, now live.Objects) error {
	awaited := make([]object.Object, len(steps))
	if err := kube.Each(ctx, steps, func(i int, step plan.Step) error {
		done, err := a.put(ctx, putting{doing: "applying", step: step, live: now[step.Key()]})
		switch {
		case apierrors.IsForbidden(err) && a.isServed(ctx, step.Object):
			// Helm never changes what crds/ has installed, so a role that is enough for it may not either.
			log.Warn(ctx, "leaving %s as it is, which may be older than the chart's copy: %v", step.Key(), err)
			return nil
		case err != nil:
		case done.step.Action == plan.Create || done.step.Action == plan.Update:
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
	if crd.Kind() != object.CRD || a.isServed(ctx, crd) {
		return object.Object{}, nil
	}
	stored, err := a.Cluster.Get(ctx, crd.Key(), "v1")
	return object.Object{Unstructured: stored}, err
}

func (a *Applier) isServed(ctx context.Context, crd object.Object) bool {
	catalog, err := a.Cluster.Catalog(ctx)
	return err == nil && len(catalog.Versions(object.DefinedKind(crd))) > 0
}

// established waits until the CRDs among objects are in discovery. It doesn't wait for one that the server has put off,
// as it does until the chart's operator has given a conversion webhook its certificate.
func (a *Applier) established(ctx context.Context, objects []object.Object) error {
	for crds := object.OfKind(objects, object.CRD); ; {
		var putOff []object.Object
		err := a.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), func() (err error) {
			if putOff, err = a.findPutOff(ctx, crds); err == nil && len(putOff) > 0 {
				return errPutOff
			}
			return err
		})
		if !errors.Is(err, errPutOff) {
			return err
		}
		a.unestablished = append(a.unestablished, putOff...)
		crds = slices.DeleteFunc(crds, func(crd object.Object) bool { return slices.Contains(object.Keys(putOff), crd.Key()) })
	}
}

var errPutOff = errors.New("a CRD is put off")

// findPutOff returns the live form of the CRDs that the server won't establish as they are.
// It fails for one that nothing could cure.
func (a *Applier) findPutOff(ctx context.Context, crds []object.Object) (putOff []object.Object, err error) {
	found, err := live.Whole(ctx, a.Cluster, crds)
	if err != nil {
		return nil, err
	}
	for _, key := range object.Keys(crds) {
		stored := found[key].Whole()
		if stored == nil {
			continue
		}
		if names := object.Condition(stored.Object, "NamesAccepted"); names["status"] == "False" {
			return nil, fmt.Errorf("%s can't be established: %v", key, names["message"])
		}
		if verdict := object.Condition(stored.Object, "Established"); verdict["status"] == "False" && verdict["reason"] != "Installing" {
			putOff = append(putOff, object.Object{Unstructured: stored})
		}
	}
	return putOff, nil
}

// served waits for the CRDs that objects are instances of, if they are on probation or were put off.
func (a *Applier) served(ctx context.Context, objects []object.Object) error {
	if slices.ContainsFunc(objects, func(o object.Object) bool { return slices.Contains(a.onProbation, o.Kind()) }) {
		if err := kube.Sleep(ctx, time.Until(a.probationEnds)); err != nil {
			return err
		}
	}
	return a.awaitAPIs(ctx, slices.DeleteFunc(slices.Clone(a.unestablished), func(crd object.Object) bool {
		return len(object.OfKind(objects, object.DefinedKind(crd))) == 0
	}))
}

func (a *Applier) awaitAPIs(ctx context.Context, putOff []object.Object) error {
	err := a.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(putOff), nil)
	if errors.Is(err, ready.ErrTimeout) {
		putOff, _ = a.findPutOff(ctx, putOff)
		for _, crd := range putOff {
			err = fmt.Errorf("%w\n%s is not established: %v", err, crd.Key(), object.Condition(crd.Object, "Established")["message"])
		}
	}
	return err
}
