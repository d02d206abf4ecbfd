package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// newCRDs holds those that were written, and whose instances have to wait.
type newCRDs struct {
	// pending holds those that the server won't establish until something else has happened, as when the chart's
	// operator has yet to give a conversion webhook its certificate.
	pending []object.Object
	// delayed holds those whose instances are quicker to create after delayEnds.
	delayed   []object.Object
	delayEnds time.Time
}

// defining returns the CRDs that some objects are instances of.
func defining(crds, objects []object.Object) []object.Object {
	return slices.DeleteFunc(slices.Clone(crds), func(crd object.Object) bool { return len(object.OfKind(objects, object.DefinedKind(crd))) == 0 })
}

// providing returns the CRDs that are to serve some of the named APIs.
func providing(crds []object.Object, apis []string) []object.Object {
	return slices.DeleteFunc(slices.Clone(crds), func(crd object.Object) bool {
		return !slices.ContainsFunc(model.APINames([]object.Object{crd}), func(api string) bool { return slices.Contains(apis, api) })
	})
}

var errPending = errors.New("a CRD is pending")

// awaitEstablished waits until the CRDs among objects are in discovery, or have turned out to be pending.
func (w waiter) awaitEstablished(ctx context.Context, objects []object.Object) error {
	for crds := object.OfKind(objects, object.CRD); ; {
		var pending []object.Object
		err := w.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), func(missing []string) (err error) {
			if pending, err = w.findPending(ctx, providing(crds, missing)); err == nil && len(pending) > 0 {
				return errPending
			}
			return err
		})
		if !errors.Is(err, errPending) {
			return err
		}
		w.crds.pending = append(w.crds.pending, pending...)
		crds = slices.DeleteFunc(crds, func(crd object.Object) bool { return slices.Contains(object.Keys(pending), crd.Key()) })
	}
}

// findPending returns CRDs in their live form. It fails for one that nothing could cure.
func (w waiter) findPending(ctx context.Context, crds []object.Object) (pending []object.Object, err error) {
	found, err := live.Whole(ctx, w.cluster, crds)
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
			pending = append(pending, object.Object{Unstructured: stored})
		}
	}
	return pending, nil
}

// awaitKinds waits for the new CRDs that objects are instances of.
func (w waiter) awaitKinds(ctx context.Context, objects ...object.Object) error {
	if len(defining(w.crds.delayed, objects)) > 0 {
		if err := kube.Sleep(ctx, time.Until(w.crds.delayEnds)); err != nil {
			return err
		}
	}
	return w.awaitServed(ctx, defining(w.crds.pending, objects))
}

func (w waiter) awaitServed(ctx context.Context, crds []object.Object) error {
	err := w.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), nil)
	if errors.Is(err, ready.ErrTimeout) {
		crds, _ = w.findPending(ctx, crds) // The timeout is reported all the same.
		for _, crd := range crds {
			err = fmt.Errorf("%w\n%s is not established: %v", err, crd.Key(), object.Condition(crd.Object, "Established")["message"])
		}
	}
	return err
}
