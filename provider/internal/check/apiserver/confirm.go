package apiserver

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// confirm looks into the refusal of an object that a controller will make. The real one comes from the template as
// admission leaves it, and from another user than we are.
func (r *dryRunner) confirm(ctx context.Context, w *Write, refused answer) (a answer, ok bool) {
	if !w.isPod() {
		return refused, !w.Made.mayBeMutated
	}
	a = refused
	pod := w.request.Object
	if workload, _ := r.send(ctx, w.Made.workload.Object, w.Made.workload.Old); workload.Object.Unstructured != nil {
		pod = podOf(workload.Object)
	} else if w.Made.mayBeMutated {
		return a, false
	}
	if !tree.Equal(pod.Object, w.request.Object.Object) {
		if a, ok = r.send(ctx, object.Object{Unstructured: pod.DeepCopy()}, nil); !ok || a.refusal == nil {
			return a, ok
		}
	}
	if !validate.Fails(w.Faults) && (a.isWebhooks() || !w.mayBeRefused()) {
		a.ofContents = slices.ContainsFunc(admission.HarmlessLike(pod), func(harmless object.Object) bool {
			control, ok := r.send(ctx, harmless, nil)
			return ok && control.refusal == nil
		})
	}
	return a, true
}
