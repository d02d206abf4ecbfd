package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Creates reports a write that makes a new object of a kind, as the chart's own or by a workload's controller.
func (w *Write) Creates(kind schema.GroupKind) bool {
	return w.request.Kind() == kind && w.request.Old == nil && !validate.Fails(w.Faults)
}

// Stored returns the object of a write as the server will store it. isCertain is false if a webhook may yet change it.
func (w *Write) Stored() (_ object.Object, isCertain bool) {
	switch {
	case w.tried.Unstructured != nil:
		return w.tried, true
	case w.Admitted.Unstructured != nil:
		return w.Admitted, !w.MayBeMutated()
	}
	return validate.Defaulted(w.request.Object), !w.MayBeMutated()
}
