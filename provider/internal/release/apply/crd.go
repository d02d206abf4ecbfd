package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// pendingCRDs holds those that were written, and that the server won't establish until something else has happened,
// as when the chart's operator has yet to give a conversion webhook its certificate.
type pendingCRDs []object.Object

// defining returns those that some objects are instances of.
func (crds pendingCRDs) defining(objects []object.Object) pendingCRDs {
	return slices.DeleteFunc(slices.Clone(crds), func(crd object.Object) bool { return len(object.OfKind(objects, object.DefinedKind(crd))) == 0 })
}

var errPending = errors.New("a CRD is pending")

// awaitEstablished waits until the CRDs among objects are in discovery, or have turned out to be pending.
func (w waiter) awaitEstablished(ctx context.Context, objects []object.Object) error {
	for crds := object.OfKind(objects, object.CRD); ; {
		var pending pendingCRDs
		err := w.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), func() (err error) {
			if pending, err = w.findPending(ctx, crds); err == nil && len(pending) > 0 {
				return errPending
			}
			return err
		})
		if !errors.Is(err, errPending) {
			return err
		}
		*w.crds = append(*w.crds, pending...)
		crds = slices.DeleteFunc(crds, func(crd object.Object) bool { return slices.Contains(object.Keys(pending), crd.Key()) })
	}
}

// findPending returns CRDs in their live form. It fails for one that nothing could cure.
func (w waiter) findPending(ctx context.Context, crds []object.Object) (pending pendingCRDs, err error) {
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

// awaitKinds waits for the pending CRDs that objects are instances of.
func (w waiter) awaitKinds(ctx context.Context, objects ...object.Object) error {
	return w.awaitServed(ctx, w.crds.defining(objects))
}

func (w waiter) awaitServed(ctx context.Context, crds pendingCRDs) error {
	err := w.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), nil)
	if errors.Is(err, ready.ErrTimeout) {
		crds, _ = w.findPending(ctx, crds) // The timeout is reported all the same.
		for _, crd := range crds {
			err = fmt.Errorf("%w\n%s is not established: %v", err, crd.Key(), object.Condition(crd.Object, "Established")["message"])
		}
	}
	return err
}
